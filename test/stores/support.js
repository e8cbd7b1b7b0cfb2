// What the tests of the stores share.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { MemoryStore } from 'codemode-isolate'
import { storeConformance } from 'codemode-isolate/store-conformance'

export const scope = { tool: 'execute_typescript', conversation: 'chat' }
export const bytesOf = (text) => new TextEncoder().encode(text)

const root = mkdtempSync(join(tmpdir(), 'codemode-stores-'))
process.on('exit', () => rmSync(root, { recursive: true, force: true }))

export const newFolder = () => mkdtempSync(join(root, 'test-'))

export function conforms(name, options, open) {
  describe(`${name} conforms`, options, () => {
    for (const check of storeConformance(open)) test(check.name, check.run)
  })
}

/** Makes a journal with one run of the same id. It stays leased if that is running. */
export function startRun(store, runId, status, bytes = bytesOf('start')) {
  const runs = [{ runId, status }]
  return store.commit({
    scope,
    journalId: runId,
    lease: 'first',
    create: true,
    bytes,
    runs,
    release: status !== 'running',
  })
}

export const commitText = (store, journalId, text) =>
  store.commit({ scope, journalId, lease: 'first', bytes: bytesOf(text), runs: [] })

export const journalText = async (store, runId) =>
  new TextDecoder().decode((await store.read(scope, runId)).bytes)
export const runIds = async (store) => (await store.list({ ...scope, limit: 1000 })).map((run) => run.runId)

/** A user's store that has just what the first version of the contract asked for. */
export function firstVersionStore(options) {
  const store = new MemoryStore(options)
  const older = ({ runId, journalId, conversation, status, createdAt, updatedAt }) => ({
    runId,
    journalId,
    conversation,
    status,
    createdAt,
    updatedAt,
  })
  const withOlderRun = (found) => (found?.run ? { ...found, run: older(found.run) } : found)
  return {
    leaseMs: store.leaseMs,
    acquire: (...args) => store.acquire(...args).then(withOlderRun),
    commit: (commit) =>
      store.commit({
        ...commit,
        runs: commit.runs.map(({ runId, status, callKey }) => ({ runId, status, callKey })),
      }),
    append: (own, journalId, bytes) => store.append(own, journalId, bytes),
    read: (own, runId) => store.read(own, runId).then(withOlderRun),
    list: async ({ tool, conversation, status, callKey, limit }) =>
      (await store.list({ tool, conversation, status, callKey, limit })).map(older),
    delete: (own, runId) => store.delete(own, runId),
    saveValue: (own, key, bytes, maxBytes) => store.saveValue(own, key, bytes, maxBytes),
    loadValue: (own, key) => store.loadValue(own, key),
    listValues: (own) => store.listValues(own),
  }
}
