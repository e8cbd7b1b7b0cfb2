// A config's tools, read once.
import { type Fields, isObject, isThenable } from '../base/objects.js'
import { checkOptionNames, wrongOption } from '../base/options.js'
import { withPageArgument } from '../base/pages.js'
import { functionNameOf, readableNameOf } from '../base/tool-id.js'
import { Catalog, type CatalogTool } from '../core/catalog.js'
import { readToolApproval } from '../sources/frameworks/ai-sdk-approval.js'
import { readTool } from '../sources/frameworks/read-tool.js'
import type { ShownTool } from '../prompt/declarations/shown-tool.js'
import { searchBuiltins, ToolSearch } from '../prompt/search/index.js'
import { descriptionOf, effectsOf, identityOf } from '../tools/fields.js'
import { labelsOf, labelText } from '../tools/labels.js'
import { marksOf } from '../tools/marks.js'
import { readPacing, serialGroupOf } from '../tools/pacing/index.js'
import { allowsAnyReply } from '../tools/reply-rule.js'
import type { Builtin } from '../tools/builtin.js'
import { undoOf } from '../tools/undo.js'
import type { Member } from '../run/plan.js'
import {
  type Annotate,
  annotated,
  type AnnotatedSearch,
  builtinEntry,
  builtinMember,
  searchBuiltin,
} from './builtins.js'

export interface Toolset {
  /** In the catalog's order. */
  members: readonly Member[]
  ids: readonly string[]
  shown: readonly ShownTool[]
  catalog: Catalog
  /** Only after `withSearch`. */
  builtins: readonly AnnotatedSearch[]
}

interface ListedTool {
  id: string
  /** Where the config has it. */
  place: string
  source: Fields
}

export function listedTools(owner: string, tools: unknown): ListedTool[] {
  if (isThenable(tools)) throw new TypeError(`${owner}: tools is a promise. Await it first`)
  const listed = Array.isArray(tools)
  // A Map or a Set has no keys of its own, and would pass for an empty record.
  if (!listed && (!isObject(tools) || Symbol.iterator in tools)) {
    throw wrongOption(owner, 'tools', 'a record or an array of tools', tools)
  }
  if (isObject(tools) && (typeof tools.execute === 'function' || typeof tools.invoke === 'function')) {
    throw new TypeError(`${owner}: tools is a single tool. Put it in an array or a record`)
  }
  return Object.entries(listed ? Array.from(tools) : tools).map(([key, source]: [string, unknown]) => {
    const place = listed ? `tools[${key}]` : `tools.${key}`
    if (!isObject(source)) throw wrongOption(owner, place, 'a tool', source)
    const id = source.id ?? source.name ?? (listed ? undefined : key)
    if (id === undefined) {
      throw new TypeError(`${owner}: ${place} has no id or name. Give it one, or pass the tools as a record`)
    }
    if (typeof id !== 'string' || id === '')
      throw wrongOption(owner, `the id of ${place}`, 'a non-empty string', id)
    return { id, place, source }
  })
}

function clash(owner: string, first: ListedTool, second: ListedTool, name: string): TypeError {
  const both = `"${first.id}" (${first.place}) and "${second.id}" (${second.place})`
  return new TypeError(`${owner}: tool id collision: ${both} would both be called ${name}. Rename one`)
}

/** Ids of one length in another script, for example. Their tools keep their letters. */
function sharedAsciiNames(entries: ListedTool[]): Set<string> {
  const seen = new Set<string>()
  return new Set(
    entries.map(({ id }) => functionNameOf(id)).filter((name) => seen.has(name) || !seen.add(name)),
  )
}

function toolsetOf(
  members: Member[],
  shown: readonly ShownTool[],
  checked: CatalogTool[],
  builtins: readonly AnnotatedSearch[],
): Toolset {
  const ids = Object.freeze(members.map((member) => member.id))
  return { members, ids, shown, catalog: new Catalog(checked), builtins }
}

/** The same tools at the same places, and after them these. */
export function withBuiltins(toolset: Toolset, added: Builtin[], search = toolset.builtins): Toolset {
  const { members, shown, catalog } = toolset
  return toolsetOf(
    [...members, ...added.map(builtinMember)],
    shown,
    [...catalog.tools, ...added.map(builtinEntry)],
    search,
  )
}

/** Without the user's tools that `ids` does not list, and without these builtins. */
export function withOnly(
  toolset: Toolset,
  ids: readonly string[],
  withoutBuiltins: readonly string[],
): Toolset {
  const { members, shown, catalog, builtins } = toolset
  const isKept = (_: unknown, index: number): boolean => {
    const { id, builtin } = catalog.tools[index]!
    return builtin ? !withoutBuiltins.includes(id) : ids.includes(id)
  }
  return toolsetOf(members.filter(isKept), shown.filter(isKept), catalog.tools.filter(isKept), builtins)
}

/** With `searchTools` and `describeTools`. */
export function withSearch(toolset: Toolset, annotate?: Annotate): Toolset {
  if (toolset.builtins.length > 0) return toolset
  const search = searchBuiltins(new ToolSearch(toolset.shown)).map((builtin) => annotated(builtin, annotate))
  return withBuiltins(toolset, search.map(searchBuiltin), search)
}

interface ReadingOptions {
  /** Someone else's transport defines the functions itself: under their ASCII names, and without `raw`. */
  isForeign: boolean
  toolApproval: unknown
  /** What `toolApproval` may name beside these tools. */
  otherApprovalKeys: readonly string[] | 'any'
  /** The object whose calls count together towards a tool's own limits. */
  pacedAs(id: string, source: object): object
}

export function readToolset(owner: string, tools: unknown, options: ReadingOptions): Toolset {
  const { isForeign, toolApproval, otherApprovalKeys } = options
  const members: Member[] = []
  const shown: ShownTool[] = []
  const checked: CatalogTool[] = []
  const byName = new Map<string, ListedTool>()
  const lanes = new Map<string | object, number>()
  const entries = listedTools(owner, tools)
  const sharedNames = sharedAsciiNames(entries)
  const underApproval = readToolApproval(owner, toolApproval, tools as object)
  if (isObject(toolApproval) && otherApprovalKeys !== 'any') {
    const keys = Array.isArray(tools) ? [] : Object.keys(tools as object)
    // A misspelt key would leave its tool unguarded.
    checkOptionNames(
      `${owner}: toolApproval`,
      toolApproval,
      [...new Set([...entries.map(({ id }) => id), ...keys, ...otherApprovalKeys])],
      'tool',
    )
  }

  for (const entry of entries) {
    const { id, source } = entry
    const tool = underApproval(readTool(id, source), id, source)
    const { fromMcp, lenient, rawType, isPaged, serverInstructions, hasReadableName } = marksOf(source, tool)
    const name =
      (hasReadableName || sharedNames.has(functionNameOf(id))) && !isForeign
        ? readableNameOf(id)
        : functionNameOf(id)
    const first = byName.get(name)
    if (first) throw clash(owner, first, entry, name)
    byName.set(name, entry)

    const description = descriptionOf(id, source)
    const labels = labelsOf(`Tool "${id}"`, source)
    const serialGroup = serialGroupOf(id, source)
    if (serialGroup && !lanes.has(serialGroup)) lanes.set(serialGroup, lanes.size + 1)
    const { input, output, mayNeedApproval, hasOwnValidator } = tool
    const effects = effectsOf(id, source, tool.hints)
    const pacing = readPacing(id, source, effects, options.pacedAs(id, source))
    const identity = identityOf(id, source)
    const undo = undoOf(id, source, tool, { fromMcp, rawType })
    members.push({ id, description, labels, tool, pacing, identity, undo })
    shown.push({
      id,
      name,
      description,
      input,
      output,
      mayNeedApproval,
      fromMcp,
      serverInstructions,
      rawType: isForeign ? undefined : rawType,
      isPaged: isPaged && !isForeign,
      isWrite: effects.write,
      isSerial: Boolean(serialGroup),
    })
    const lane = serialGroup ? lanes.get(serialGroup) : undefined
    checked.push({
      id,
      name,
      input: isPaged ? withPageArgument(tool.checkedInput) : tool.checkedInput,
      output: tool.checkedOutput,
      shownOutput: tool.checkedOutput ? undefined : output,
      hasOwnValidator,
      labels: labels && labelText(labels),
      lane,
      lenient,
      raw: rawType || allowsAnyReply(tool) ? true : undefined,
      paged: isPaged || undefined,
      ...effects,
      hasIdentity: identity ? true : undefined,
    })
  }

  members.forEach(({ pacing }, index) => (shown[index]!.rate = pacing?.rate))
  return toolsetOf(members, shown, checked, [])
}
