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

export interface ProgramFacts {
  /** The program cannot run. The guest fails with this, and `code` is an empty function. */
  error?: { name: string; message: string; line?: number; column?: number }
  /** Identifiers in the program that may name a tool: `external_…`, `searchTools` and `describeTools`. */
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
