// Records that a conversation keeps by name, beside its values, until they are deleted.
import { MIB } from '../base/limits.js'
import { isObject, namedError } from '../base/objects.js'
import type { Storage } from '../durable/durable-call.js'
import { fromStore } from '../durable/store-errors.js'
import { needVersion2, sideScope } from '../stores/features.js'
import type { StoreScope } from '../stores/store.js'

/** A stored record is its mark, a space, the format's version, a line feed and JSON. */
const FORMS = {
  programs: { mark: 'CMP', noun: 'program' },
  schedules: { mark: 'CMS', noun: 'schedule' },
}
const VERSION = 1
/** For all of one kind in a conversation, or all that are shared. */
const MAX_BYTES = 16 * MIB

/** In place of a conversation: what all of them see. No conversation has this name. */
export const SHARED = ''

/** The store answered, with a record that is damaged or of a newer format. */
export class UnreadableError extends Error {
  override name = 'StoreError'
}

export class Shelf<Kept extends object> {
  constructor(
    private readonly storage: Storage,
    private readonly kind: keyof typeof FORMS,
  ) {}

  scopeOf(conversation: string): StoreScope {
    return sideScope({ tool: this.storage.tool, conversation }, this.kind)
  }

  async put(conversation: string, name: string, kept: Kept): Promise<void> {
    const { store, timeout } = this.storage
    needVersion2(store, 'Saving a program')
    const bytes = new TextEncoder().encode(`${FORMS[this.kind].mark} ${VERSION}\n${JSON.stringify(kept)}`)
    const save = (): Promise<boolean> =>
      store.saveValue(this.scopeOf(conversation), name, bytes, MAX_BYTES, { keep: true })
    if (await fromStore(save, timeout)) return
    throw namedError(
      'LimitError',
      `With ${JSON.stringify(name)}, the ${this.kind} would have more than ${MAX_BYTES / MIB} MiB. Delete some`,
    )
  }

  async get(conversation: string, name: string): Promise<Kept | undefined> {
    const { store, timeout } = this.storage
    const bytes = await fromStore(() => store.loadValue(this.scopeOf(conversation), name), timeout)
    return bytes && this.decode(name, bytes)
  }

  async names(conversation: string): Promise<string[]> {
    const { store, timeout } = this.storage
    return (await fromStore(() => store.listValues(this.scopeOf(conversation)), timeout)).map(
      ({ key }) => key,
    )
  }

  async delete(conversation: string, name: string): Promise<boolean> {
    const { store, timeout } = this.storage
    needVersion2(store, 'Deleting a program')
    return fromStore(() => store.deleteValue(this.scopeOf(conversation), name), timeout)
  }

  private decode(name: string, bytes: Uint8Array): Kept {
    const { mark, noun } = FORMS[this.kind]
    const text = new TextDecoder().decode(bytes)
    const [header = '', version] = new RegExp(`^${mark} (\\d+)\n`).exec(text) ?? []
    const problem = (what: string): Error =>
      new UnreadableError(`The ${noun} ${JSON.stringify(name)} ${what}`)
    if (Number(version) > VERSION)
      throw problem(`has format version ${version}, which only a newer release of codemode-isolate can read`)
    try {
      const kept: unknown = header && JSON.parse(text.slice(header.length))
      if (isObject(kept)) return kept as Kept
    } catch {
      // Told below.
    }
    throw problem('is damaged')
  }
}
