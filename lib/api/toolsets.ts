// Gives each caller a tool set. Where `tools` is a function, callers whose schemas are the same share one catalog.
import { LRUCache } from 'lru-cache'
import { MIB } from '../base/limits.js'
import type { Fields } from '../base/objects.js'
import type { Catalog } from '../core/catalog.js'
import type { Core } from '../core/core.js'
import { INPUT_BUILTIN } from '../programs/builtins.js'
import type { Builtin } from '../tools/builtin.js'
import type { Annotate } from './builtins.js'
import type { ModeSettings } from './config.js'
import { listedTools, readToolset, type Toolset, withBuiltins, withOnly, withSearch } from './toolset.js'
import type { CodeModeConfig } from './types.js'

/** The size is that of the catalogs' descriptions. */
const MAX_CATALOGS = { max: 256, maxSize: 32 * MIB }
const MAX_TOOL_IDS = 4096

export interface ToolsetParts {
  owner: string
  settings: ModeSettings
  core: Core
  isForeign: boolean
  /** Beside the search. */
  builtins: Builtin[]
  annotate: Annotate | undefined
}

interface Reading {
  /** The keys and the tools that it was made from, in turn. */
  parts: unknown[]
  toolset: Toolset
}

export class Toolsets {
  /** `tools` is a function. */
  readonly vary: boolean
  /** What every caller has. Where the tools vary, that is the builtins alone. */
  readonly common: Toolset
  private readonly catalogs = new LRUCache<string, Catalog>({
    ...MAX_CATALOGS,
    sizeCalculation: ({ description }) => description.length,
  })
  /** By the last tool, since a function often gives the same tools in a new record. */
  private readonly readings = new WeakMap<object, Reading>()
  /** By id. A tool that is made anew for each call would otherwise have a `rate` of its own each time. */
  private readonly firstTools = new LRUCache<string, object>({ max: MAX_TOOL_IDS })
  private readonly searching = new WeakMap<Toolset, Toolset>()

  constructor(
    private readonly config: Pick<CodeModeConfig, 'tools' | 'toolApproval'>,
    private readonly parts: ToolsetParts,
  ) {
    this.vary = typeof config.tools === 'function'
    this.common = this.read(this.vary ? [] : config.tools, this.parts.owner)
  }

  /** Rejects with what the config's function throws, or with what is wrong with its tools. */
  async of(context: Fields): Promise<Toolset> {
    const { tools: toolsOf } = this.config
    if (typeof toolsOf !== 'function') return this.common
    const tools = await toolsOf(context)
    const owner = `${this.parts.settings.id}: the \`tools\` function`
    const entries = listedTools(owner, tools)
    const parts = entries.flatMap(({ place, source }) => [place, source])
    const last = entries.at(-1)?.source
    if (!last) return this.common
    const known = this.readings.get(last)
    if (known?.parts.length === parts.length && known.parts.every((part, at) => part === parts[at]))
      return known.toolset
    const toolset = this.read(tools, owner)
    this.readings.set(last, { parts, toolset })
    return toolset
  }

  /** With `searchTools` and `describeTools`, whatever the `discovery`. */
  withSearch(toolset: Toolset): Toolset {
    if (!this.searching.has(toolset))
      this.searching.set(toolset, this.compiled(withSearch(toolset, this.parts.annotate)))
    return this.searching.get(toolset)!
  }

  /** For a program that reads `input`. The core's allowlist is what keeps a saved one to the tools `ids`. */
  withInput(toolset: Toolset, ids: readonly string[] | undefined): Toolset {
    const allowed = ids ? withOnly(toolset, ids, ['listPrograms', 'runProgram']) : toolset
    return this.compiled(withBuiltins(allowed, [INPUT_BUILTIN]))
  }

  private read(tools: unknown, owner: string): Toolset {
    const { settings, isForeign, builtins, annotate } = this.parts
    const own = readToolset(owner, tools, {
      isForeign,
      toolApproval: this.config.toolApproval,
      // A key may be for a tool that only other callers have.
      otherApprovalKeys: this.vary ? 'any' : [settings.id, `${settings.id}_search`],
      pacedAs: (id, source) => (this.vary ? this.firstToolWith(id, source) : source),
    })
    const whole = builtins.length > 0 ? withBuiltins(own, builtins) : own
    return this.compiled(settings.discovery === 'search' ? withSearch(whole, annotate) : whole)
  }

  private firstToolWith(id: string, source: object): object {
    if (!this.firstTools.has(id)) this.firstTools.set(id, source)
    return this.firstTools.get(id)!
  }

  private compiled(toolset: Toolset): Toolset {
    const { description } = toolset.catalog
    const catalog = this.catalogs.get(description) ?? toolset.catalog
    catalog.compiledBy(this.parts.core)
    this.catalogs.set(description, catalog)
    return catalog === toolset.catalog ? toolset : { ...toolset, catalog }
  }
}
