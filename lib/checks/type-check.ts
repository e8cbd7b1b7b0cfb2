// The host's side of the type check: which declarations a program needs, and which findings stand.
import { closest } from 'fastest-levenshtein'
import { type Fields, messageOf } from '../base/objects.js'
import type { CodeModeError } from '../base/outcome.js'
import type { CatalogTool } from '../core/catalog.js'
import { Check } from '../core/settings.js'
import { CSV_DECLARATIONS } from '../prompt/declarations/globals.js'
import { renderDeclarations } from '../prompt/declarations/index.js'
import type { ShownTool } from '../prompt/declarations/shown-tool.js'
import type {
  CheckedTool,
  Mistake,
  TypeCheckAnswer,
  TypeCheckRequest,
} from '../realms/type-check/contract.js'
import type { HostTool } from '../tools/host-tool.js'

export type CompilerThreads = (request: TypeCheckRequest, signal: AbortSignal) => Promise<TypeCheckAnswer>

/** Three lists in one order. Builtins follow in the last two. */
export interface CheckedTools {
  shown: readonly ShownTool[]
  members: readonly { tool: HostTool }[]
  catalog: { tools: readonly CatalogTool[] }
}

export interface TypeVerdict {
  error?: CodeModeError
  /** Instead, when the program does not parse. The engine finds that too. */
  syntaxError?: CodeModeError
  warnings: string[]
}

const TOOL_NAME = /external_[\p{ID_Continue}$]*/gu
/** Declarations are written on the host's thread. The functions that a program names after these go unchecked. */
const MAX_NAMES = 100
const MAX_NAME_LENGTH = 200
const MAX_SHOWN = 5
const MAX_JUDGED = 20
const MAX_MESSAGE_LENGTH = 700

export class TypeCheck {
  private readonly places = new Map<string, number>()

  /** `flags` are the gate's. */
  constructor(
    private readonly threads: CompilerThreads,
    private readonly tools: CheckedTools,
    private readonly flags: number,
  ) {
    tools.catalog.tools.forEach(({ name, builtin }, place) => {
      if (!builtin) this.places.set(name, place)
    })
  }

  /** `builtins` are functions that exist, with or without `external_`. Rejects when the check could not be made. */
  async check(program: string, builtins: readonly string[], signal: AbortSignal): Promise<TypeVerdict> {
    const { mistakes, ...verdict } = await this.threads(this.requestFor(program, builtins), signal)
    const sure: Mistake[] = []
    for (const mistake of mistakes.slice(0, MAX_JUDGED)) if (await this.stands(mistake)) sure.push(mistake)
    const [first] = sure
    if (!first) return verdict
    const lines = sure.slice(0, MAX_SHOWN).map((mistake) => `Line ${mistake.line}: ${this.explain(mistake)}`)
    const message = [
      'The program has type errors, so nothing ran.',
      ...lines,
      ...(sure.length > MAX_SHOWN ? ['There are more.'] : []),
    ].join('\n')
    return { ...verdict, error: { name: 'TypeCheckError', message, line: first.line, column: first.column } }
  }

  private requestFor(program: string, builtins: readonly string[]): TypeCheckRequest {
    const tools: TypeCheckRequest['tools'] = {}
    const named: ShownTool[] = []
    for (const name of [...new Set(program.match(TOOL_NAME))].slice(0, MAX_NAMES)) {
      const place = this.places.get(name)
      if (place !== undefined) {
        const { id, input, output } = this.tools.shown[place]!
        named.push({ id, name, input, output })
        tools[name] = this.termsOf(this.tools.catalog.tools[place]!)
      } else if (!builtins.includes(name.slice('external_'.length))) tools[name] = null
    }
    return { program, declarations: `${renderDeclarations(named)}\n${CSV_DECLARATIONS}`, tools }
  }

  private termsOf({ input, hasOwnValidator, lenient = false }: CatalogTool): CheckedTool {
    const byGate = !input
      ? 'none'
      : this.flags & Check.ARGUMENTS_STRICTLY
        ? 'all'
        : this.flags & Check.ARGUMENTS
          ? 'respelt'
          : 'none'
    const isClosed = !hasOwnValidator && (input as Fields | undefined)?.additionalProperties === false
    return { refusedKeys: isClosed ? 'all' : byGate, refusedInnerKeys: byGate, takesDigits: lenient }
  }

  /** A tool's own validator may take more than its schema says, as when it coerces. So it is shown such a value. */
  private async stands({ argument }: Mistake): Promise<boolean> {
    const tool = argument && this.tools.members[this.places.get(argument.tool) ?? -1]?.tool
    if (!argument || !tool?.hasOwnValidator) return true
    try {
      await tool.parse?.(argument.sample)
      return false
    } catch (refusal) {
      return argument.pointer === '' || messageOf(refusal).includes(` ${argument.pointer} `)
    }
  }

  private explain({ message, wanted }: Mistake): string {
    const names = wanted ? this.tools.shown.map(({ name }) => name) : []
    const advice =
      wanted && names.length > 0 ? ` The nearest is ${closest(wanted.slice(0, MAX_NAME_LENGTH), names)}.` : ''
    return message.slice(0, MAX_MESSAGE_LENGTH) + advice
  }
}
