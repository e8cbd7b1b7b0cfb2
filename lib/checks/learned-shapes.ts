// Shapes that outlast their run, for search to show.
import type { FoundTool } from '../prompt/search/index.js'
import type { SeenShapes } from './shapes.js'

/** JSON by conversation and key, in a store. */
export interface ShapeShelf {
  get(conversation: string, key: string): Promise<unknown>
  save(conversation: string, key: string, json: string): Promise<void>
}

/** What any conversation may see is kept under this one, which no real conversation is named. */
const POOL = ''
/** With the core's limit on one shape, a few megabytes. */
const MAX_REMEMBERED = 4096
/** A shape that has not changed is stored again after this, or the store would let it expire. */
const REFRESH_MS = 3_600_000

/** As from an empty list. */
const isPoorer = (type: string, known: string): boolean =>
  type.length < known.length && /unknown|\{\}|^null$/.test(type)

export class LearnedShapes {
  /** The most recent last. */
  private readonly remembered = new Map<string, { type: string; savedAt: number }>()

  constructor(
    private readonly isShared: boolean,
    private readonly shelf: ShapeShelf | undefined,
  ) {}

  /** Callers without a conversation may be strangers to each other, so they get only what is fit for the pool. */
  async learn(seen: SeenShapes, conversation: string | undefined): Promise<void> {
    await Promise.all(
      Object.entries(seen).flatMap(([name, [own, pooled]]) => [
        conversation === undefined ? undefined : this.keep(conversation, name, own),
        conversation === undefined || this.isShared ? this.keep(POOL, name, pooled) : undefined,
      ]),
    )
  }

  annotate(found: FoundTool[], conversation: string | undefined): Promise<FoundTool[]> {
    return Promise.all(
      found.map(async (tool) => {
        const type =
          (await this.recall(conversation ?? POOL, tool.name)) ??
          (this.isShared && conversation ? await this.recall(POOL, tool.name) : undefined)
        if (type === undefined) return tool
        return {
          ...tool,
          signature: `${tool.signature}\n// Its replies so far (observed, not declared): ${type}`,
        }
      }),
    )
  }

  /** Only what this process remembers. */
  forget(conversation: string): void {
    for (const key of this.remembered.keys())
      if (key.slice(key.indexOf(' ') + 1) === conversation) this.remembered.delete(key)
  }

  /** A store that is down costs only the shapes. */
  private async recall(conversation: string, name: string): Promise<string | undefined> {
    const type =
      this.remembered.get(`${name} ${conversation}`)?.type ??
      (await this.shelf?.get(conversation, name).catch(() => undefined))
    return typeof type === 'string' ? type : undefined
  }

  private async keep(conversation: string, name: string, seen: string): Promise<void> {
    const known = await this.recall(conversation, name)
    const type = known !== undefined && isPoorer(seen, known) ? known : seen
    const key = `${name} ${conversation}`
    const last = this.remembered.get(key)
    const isSaved = last?.type === type && Date.now() - last.savedAt < REFRESH_MS
    this.remembered.delete(key)
    this.remembered.set(key, isSaved ? last : { type, savedAt: Date.now() })
    if (this.remembered.size > MAX_REMEMBERED) this.remembered.delete(this.remembered.keys().next().value!)
    if (!isSaved) await this.shelf?.save(conversation, name, JSON.stringify(type)).catch(() => {})
  }
}
