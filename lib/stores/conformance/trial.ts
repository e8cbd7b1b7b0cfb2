// What one check works with: a store, a scope that nothing else uses, and shorthands.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { newId } from '../../base/ids.js'
import type { StoreOptions } from '../options.js'
import type { CodeModeStore, JournalCommit, RunQuery, StoreScope, WakeUpListener } from '../store.js'

export interface Check {
  name: string
  options?: StoreOptions
  run(trial: Trial): Promise<void>
}

/** A lifetime that a check waits out. No check depends on being quicker than it. */
export const BRIEF_MS = 40
const PATIENCE_MS = 10_000

export const bytesOf = (text: string) => new TextEncoder().encode(text)
export const textOf = (bytes: Uint8Array | undefined) => bytes && new TextDecoder().decode(bytes)
export const times = <T>(count: number, make: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)))

export async function eventually(what: string, holds: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `Waited ${PATIENCE_MS} ms until ${what}`)
    await sleep(BRIEF_MS / 2)
  }
}

type Run = JournalCommit['runs'][number]

/** The journal of the run `a` is `journal of a`, and its first holder is `first`. */
export class Trial {
  /** They are stopped after the check. */
  readonly listeners: WakeUpListener[] = []

  constructor(
    readonly store: CodeModeStore,
    readonly scope: StoreScope = { tool: `conformance-${newId()}`, conversation: 'chat' },
  ) {}

  elsewhere(scope: Partial<StoreScope>): Trial {
    return new Trial(this.store, { ...this.scope, ...scope })
  }

  commit(runId: string, text: string, rest: Partial<JournalCommit> = {}): Promise<boolean> {
    const journalId = `journal of ${runId}`
    return this.store.commit({
      scope: this.scope,
      journalId,
      lease: 'first',
      bytes: bytesOf(text),
      runs: [],
      ...rest,
    })
  }

  /** Makes a journal with one run. It stays leased if that is running. */
  tryStart(runId: string, status: Run['status'], callKey?: string): Promise<boolean> {
    const runs = [{ runId, status, callKey }]
    return this.commit(runId, 'start', { create: true, runs, release: status !== 'running' })
  }

  async start(runId: string, status: Run['status'], callKey?: string): Promise<void> {
    assert.equal(await this.tryStart(runId, status, callKey), true)
  }

  /** The run's status if the lease was taken, else what `acquire` gave. */
  async acquire(runId: string, lease: string) {
    const taken = await this.store.acquire(this.scope, runId, lease)
    return typeof taken === 'object' ? taken.run.status : taken
  }

  append(runId: string, text: string): Promise<void> {
    return this.store.append(this.scope, `journal of ${runId}`, bytesOf(text))
  }

  async text(runId: string) {
    return textOf((await this.store.read(this.scope, runId))?.bytes)
  }

  async status(runId: string) {
    return (await this.store.read(this.scope, runId))?.run.status
  }

  lapse(runId: string): Promise<void> {
    return eventually('the lease had lapsed', async () => (await this.status(runId)) === 'interrupted')
  }

  async listed(query: Partial<RunQuery> = {}): Promise<string[]> {
    return (await this.store.list({ ...this.scope, limit: 100, ...query })).map((run) => run.runId)
  }

  save(key: string, text: string, maxBytes = 2 ** 26): Promise<boolean> {
    return this.store.saveValue(this.scope, key, bytesOf(text), maxBytes)
  }

  async load(key: string) {
    return textOf(await this.store.loadValue(this.scope, key))
  }
}
