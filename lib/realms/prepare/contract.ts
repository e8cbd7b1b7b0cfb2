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

/** A tool's function, then the keys down to a place in its replies. 0 stands for any index or key. */
export type DataPath = [tool: string, ...steps: (string | 0)[]]

/** Passes if the place had a value of one of these classes: the bits of csrc/checks/shape.h. */
export interface DataTest {
  path: DataPath
  values: number
}

/** One place in the program that reads a field from a tool's data. */
export interface FieldRead {
  name: string
  line: number
  /** The objects that it may be read from. That happens only if one test of each list in `when` passes. */
  from: { path: DataPath; when?: DataTest[][] }[]
  /** It may be meant to miss, so it counts only when it is a slip for a real field. */
  doubtful?: boolean
}

/** What the gate's checks need to know of a program. */
export interface CheckFacts {
  /** Those of `undefined`, `NaN` and `[object Object]` that the program may mean to write. */
  words?: string[]
  reads?: FieldRead[]
  /** The literals, as JSON, that have a class of their own in the tests of `reads`. */
  strings?: string[]
  numbers?: string[]
}

export interface ProgramFacts extends CheckFacts {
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
