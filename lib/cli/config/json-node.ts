// A JSON file with comments, read so that every complaint can name its line and column.
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser'
import { MAX_TIMER_MS } from '../../base/limits.js'
import { describeValue } from '../../base/options.js'
import { isLongInteger } from '../../tools/lenient/exact-json.js'
import { UsageError } from '../io/report.js'

export type Members = Map<string, JsonNode>

interface Source {
  path: string
  text: string
}

function placeOf({ path, text }: Source, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/)
  return `${path}:${lines.length}:${lines.at(-1)!.length + 1}`
}

function explain({ error, offset, length }: ParseError, text: string): string {
  const code = printParseErrorCode(error)
  const found = text.slice(offset, offset + length)
  if (code === 'InvalidEscapeCharacter' || code === 'InvalidUnicode') {
    return `bad escape in ${found.slice(0, 60)}. Write each backslash of a path as \\\\`
  }
  const problem = code.replace(/\B[A-Z]/g, ' $&').toLowerCase()
  const advice = /^['‘’“”]/.test(found) ? '. JSON needs straight double quotes' : ''
  return `${problem}, found ${found ? describeValue(found) : 'the end of the file'}${advice}`
}

/** Text that is pasted from a web page is often indented with no-break spaces. */
function withPlainSpaces(text: string): string {
  return text.replace(/"(?:[^"\\\n]|\\.)*"|[\u00a0\u200b\u202f]/g, (match) =>
    match.length > 1 ? match : ' ',
  )
}

export class JsonNode {
  private constructor(
    private readonly source: Source,
    private readonly node: Node,
    /** Such as `mcpServers.files.args[0]`. */
    private readonly path: string,
  ) {}

  static parse(path: string, text: string): JsonNode {
    const errors: ParseError[] = []
    const root = parseTree(withPlainSpaces(text), errors, {
      allowTrailingComma: true,
      allowEmptyContent: true,
    })
    const source = { path, text }
    const [error] = errors
    if (error)
      throw new UsageError(`${placeOf(source, error.offset)}: not valid JSON: ${explain(error, text)}`)
    if (!root) throw new UsageError(`${path}:1:1: the file is empty`)
    return new JsonNode(source, root, '')
  }

  get value(): unknown {
    return getNodeValue(this.node)
  }

  /** As `value`, but an integer past 2^53 is a decimal string, as in a program. */
  get exactValue(): unknown {
    const { source, node, path } = this
    if (this.isArray) return this.elements().map((element) => element.exactValue)
    if (node.type === 'number' && isLongInteger(this.text())) return this.text()
    if (!this.isObject) return this.value
    return Object.fromEntries(
      (node.children ?? []).map(({ children = [] }) => [
        String(children[0]!.value),
        new JsonNode(source, children[1]!, path).exactValue,
      ]),
    )
  }

  /** `problem` continues a sentence whose subject is this value. */
  describe(problem: string): string {
    return `${placeOf(this.source, this.node.offset)}: ${this.path || 'the config'} ${problem}`
  }

  error(problem: string): UsageError {
    return new UsageError(this.describe(problem))
  }

  mustBe(expected: string): UsageError {
    return this.error(`must be ${expected}, got ${describeValue(this.value)}`)
  }

  get isObject(): boolean {
    return this.node.type === 'object'
  }

  get isArray(): boolean {
    return this.node.type === 'array'
  }

  /** A null member counts as absent. */
  members(): Map<string, JsonNode> {
    if (this.node.type !== 'object') throw this.mustBe('an object')
    const members = new Map<string, JsonNode>()
    for (const { children = [] } of this.node.children ?? []) {
      const name = String(children[0]!.value)
      const member = new JsonNode(this.source, children[1]!, this.path ? `${this.path}.${name}` : name)
      if (members.has(name)) throw member.error('is given twice')
      if (member.node.type !== 'null') members.set(name, member)
    }
    return members
  }

  /** The members, none of which may have another key. */
  knownMembers(known: readonly string[]): Members {
    const members = this.members()
    for (const [name, member] of members) {
      if (!known.includes(name)) throw member.error(`is not a known key. The keys are ${known.join(', ')}`)
    }
    return members
  }

  elements(): JsonNode[] {
    if (this.node.type !== 'array') throw this.mustBe('an array')
    return (this.node.children ?? []).map(
      (node, index) => new JsonNode(this.source, node, `${this.path}[${index}]`),
    )
  }

  string(): string {
    if (this.node.type !== 'string' || this.node.value === '') throw this.mustBe('a string that is not empty')
    return this.node.value as string
  }

  /** For arguments and variables, where people leave the quotes off a port or a flag. */
  text(): string {
    const { type, offset, length } = this.node
    if (type === 'number' || type === 'boolean') return this.source.text.slice(offset, offset + length)
    if (type !== 'string') throw this.mustBe('a string')
    return this.node.value as string
  }

  strings(): string[] {
    return this.elements().map((element) => element.string())
  }

  /** `unit` is the number of milliseconds in one of what it counts. */
  milliseconds(unit = 1): number {
    const { value } = this
    const isNumber = typeof value === 'number' || (typeof value === 'string' && /^\d+$/.test(value))
    const ms = isNumber ? Number(value) * unit : NaN
    if (ms >= 1 && ms <= MAX_TIMER_MS && (unit > 1 || Number.isInteger(ms))) return Math.ceil(ms)
    throw this.mustBe(
      unit > 1 ? 'a positive number of seconds' : `a whole number of milliseconds from 1 to ${MAX_TIMER_MS}`,
    )
  }

  boolean(): boolean {
    if (this.node.type !== 'boolean') throw this.mustBe('true or false')
    return this.node.value as boolean
  }
}
