// What program preparation hands to the guest.

export interface PreparedProgram {
  /** A script whose value is an async function without parameters. Its promise gives the program's result. */
  code: string
  /** `ProgramFacts`, as JSON. Engines pass it on unread. */
  facts: string
}

/** The value of the script `preparer`. Pure, synchronous, and it never throws for any text. */
export type Prepare = (source: string, engine?: 'quickjs' | 'node') => PreparedProgram

/** All that `PreparedProgram.code` has in front of the program. It shares line 1, so that lines match one to one. */
export const WRAPPER_HEAD = '(async function(){'

/** From this 1-based column of this source line in the prepared body, add `delta` to get the source column. */
export type ColumnShift = [line: number, column: number, delta: number]

/** A key, or 0 for any index or key, or 1 for what `JSON.parse` makes of the value. */
export type DataStep = string | 0 | 1

/** A tool's function or a `parsedSource`, then the steps down to a place in its data. */
export type DataPath = [source: string, ...steps: DataStep[]]

/** The name, in paths and in warnings, of what a call such as `parseCsv(text)` gives. */
export const parsedSource = (parser: string, line: number): string => `${parser} on line ${line}`

/** Passes if the place had a value of one of these classes: the bits of csrc/checks/shape.h. */
export interface DataTest {
  path: DataPath
  values: number
}

/** The program gets to this place only if one test of each list in `when` passes. */
export interface DataSource {
  path: DataPath
  when?: DataTest[][]
}

/** One place in the program that reads a field from a tool's data. */
export interface FieldRead {
  name: string
  line: number
  /** The objects that it may be read from. */
  from: DataSource[]
  /** The program asks whether it is there, or has a default for it. */
  probed?: boolean
  /**
   * It may be meant to miss, so it counts only beside a field that was probably meant: one with a like `name`, also
   * a `nested` one, or one that the program leaves unread and that is a `flag`, a `list` or a `number`.
   */
  needs?: 'name' | 'nested' | 'flag' | 'list' | 'number'
  /** What the program tries beside it, as in `a.fee ?? a.price ?? 0`. */
  alternatives?: DataPath[]
}

export interface Literal {
  json: string
  /** Its type says nothing of the data's, as with `==`. */
  loose?: boolean
}

/** What the program does with the values at one place. */
export interface DataUse extends DataSource {
  /**
   * `equals`: compares them with `literals`, after `casing` if that is given. `joins`: compares them with those at
   * `other`. `adds`: adds them, as they are, to a number. `totals`: adds up what it computes from them. `tests`: takes
   * them as booleans. `dates`: takes them as times.
   */
  kind: 'equals' | 'joins' | 'adds' | 'totals' | 'tests' | 'dates'
  line: number
  literals?: Literal[]
  casing?: 'lower' | 'upper' | 'trimmed'
  other?: DataPath
}

/** What a GUEST_FACTS frame tells, by its id. `cm_facts_kind` in csrc/checks/checks.h describes each. */
export const FactsKind = { PROGRAM: 0, LOST_VALUE: 1, PARSED: 2 } as const

/** What the gate's checks need to know of a program. */
export interface CheckFacts {
  /** As JSON, the pieces of its own text around words such as `undefined` that it may mean to write. */
  phrases?: string
  /** It takes strings apart, so it can move such a word out of the text that a reply had around it. */
  cutsText?: 'anywhere' | 'ends'
  /** It unpacks text that no reply shows. */
  decodes?: boolean
  reads?: FieldRead[]
  uses?: DataUse[]
  /** Names that it may read in ways that `reads` does not show. */
  mentioned?: string[]
  /** The literals, as JSON, that have a class of their own in the tests of `reads`. */
  strings?: string[]
  numbers?: string[]
}

/** What a `catch` does for the item that failed: nothing, answer `false` for it, or anything else. */
export type Handling = 'drops' | 'denies' | 'handles'

/** What the guest is to watch for the checks. */
export interface WatchFacts {
  /** The global functions, such as `parseCsv`, whose results the program reads. */
  parsers?: string[]
  /** It calls `JSON.stringify`. */
  stringifies?: boolean
  /** The global that its `catch` clauses call, and which of `catch` and `allSettled` it uses on promises. */
  catches?: { hook: string; methods: string[] }
}

export interface ProgramFacts extends CheckFacts, WatchFacts {
  /** The program cannot run. The guest fails with this, and `code` is an empty function. */
  error?: { name: string; message: string; line?: number; column?: number }
  /** Identifiers in the program that may name a tool: `external_…`. */
  names: string[]
  /** Those of `names` that stand after `typeof`, and so must stay undefined when there is no such tool. */
  probed?: string[]
  /** The program may look tools up by a computed name (`globalThis`, `eval`, `Function`, …). */
  dynamic?: boolean
  /** Sorted. The last entry at or before a position on its line applies; deltas do not add up. */
  shifts?: ColumnShift[]
  /** Warnings for the outcome. */
  warnings?: string[]
}
