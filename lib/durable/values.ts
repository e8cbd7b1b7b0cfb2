// Values that a conversation's programs keep between runs.
import { namedError } from '../base/objects.js'
import { needVersion2 } from '../stores/features.js'
import type { CodeModeStore, StoreScope } from '../stores/store.js'
import { fromStore } from './store-errors.js'

/** A stored value is this mark, the format's version, a line feed and JSON. */
const MARK = 'CMV '
/** Its JSON is a `Saved`. A value without labels is written bare, as version 1, which earlier releases can read. */
const VERSION = 2
const MAX_KEYS_NAMED = 50

export interface Saved {
  /** Those that its run had met. */
  labels: readonly string[]
  value: unknown
}

function encode(json: string, labels: readonly string[]): Uint8Array {
  const labelled = (): string => `${VERSION}\n{"labels":${JSON.stringify(labels)},"value":${json}}`
  return new TextEncoder().encode(MARK + (labels.length > 0 ? labelled() : `1\n${json}`))
}

function decode(key: string, bytes: Uint8Array): Saved {
  const text = new TextDecoder().decode(bytes)
  const [header, version] = new RegExp(`^${MARK}(\\d+)\n`).exec(text) ?? []
  const problem = (what: string): Error =>
    namedError('StoreError', `The value ${JSON.stringify(key)} ${what}`)
  if (Number(version) > VERSION)
    throw problem(`has format version ${version}, which only a newer release of codemode-isolate can read`)
  try {
    const body: unknown = JSON.parse(header ? text.slice(header.length) : '')
    if (Number(version) < VERSION) return { labels: [], value: body }
    const { labels, value } = body as Saved
    return { labels: labels.map(String), value }
  } catch {
    throw problem('is damaged')
  }
}

export class Values {
  constructor(
    private readonly store: CodeModeStore,
    private readonly tool: string,
    private readonly maxBytes: number,
    private readonly timeoutMs: number,
  ) {}

  async save(
    conversation: string | undefined,
    key: string,
    json: string,
    { labels = [], timeoutMs = this.timeoutMs }: { labels?: readonly string[]; timeoutMs?: number } = {},
  ): Promise<void> {
    const scope = this.scopeOf(conversation)
    const bytes = encode(json, labels)
    if (await fromStore(() => this.store.saveValue(scope, key, bytes, this.maxBytes), timeoutMs)) return
    throw namedError(
      'LimitError',
      `With ${JSON.stringify(key)}, this conversation's values would have more than ${this.maxBytes} bytes ` +
        '(limits.maxValueBytes). Save less, or save null under a key that is no longer needed.',
    )
  }

  /** Undefined when there is none. */
  async get(conversation: string | undefined, key: string): Promise<unknown> {
    return (await this.find(conversation, key))?.value
  }

  private async find(conversation: string | undefined, key: string): Promise<Saved | undefined> {
    const scope = this.scopeOf(conversation)
    const bytes = await fromStore(() => this.store.loadValue(scope, key), this.timeoutMs)
    return bytes && decode(key, bytes)
  }

  async load(conversation: string | undefined, key: string): Promise<Saved> {
    const saved = await this.find(conversation, key)
    if (saved) return saved
    const keys = await this.keys(conversation)
    const named = keys.slice(0, MAX_KEYS_NAMED).map((each) => JSON.stringify(each))
    if (keys.length > named.length) named.push(`and ${keys.length - named.length} more`)
    const others =
      keys.length > 0 ? `There are: ${named.join(', ')}` : 'None has been saved in this conversation'
    throw namedError('NotFoundError', `There is no value ${JSON.stringify(key)}. ${others}.`)
  }

  async keys(conversation: string | undefined): Promise<string[]> {
    const scope = this.scopeOf(conversation)
    return (await fromStore(() => this.store.listValues(scope), this.timeoutMs)).map(({ key }) => key)
  }

  async delete(conversation: string | undefined, key: string): Promise<boolean> {
    const { store } = this
    const scope = this.scopeOf(conversation)
    needVersion2(store, 'values.delete')
    return fromStore(() => store.deleteValue(scope, key), this.timeoutMs)
  }

  /** Callers without a conversation may be strangers to each other, and must not share data. */
  private scopeOf(conversation: string | undefined): StoreScope {
    if (conversation !== undefined) return { tool: this.tool, conversation }
    throw new Error(
      "Values are kept only within a conversation, and this call has none: see the code mode's `conversation`",
    )
  }
}
