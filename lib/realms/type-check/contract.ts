// What the host and the type check's thread expect of each other.

export interface CheckedTool {
  /** Which undeclared keys are sure to be refused at the top of its input: all, those that respell one, or none. */
  refusedKeys: 'all' | 'respelt' | 'none'
  /** Likewise further in. */
  refusedInnerKeys: 'all' | 'respelt' | 'none'
  /** A string may stand for a 64-bit integer. */
  takesDigits: boolean
}

export interface TypeCheckRequest {
  /** As the model sent it. */
  program: string
  /** Of the functions that the program names, and of the guest's globals. */
  declarations: string
  /** By function name. Null for one that does not exist. */
  tools: Record<string, CheckedTool | null>
}

export interface Mistake {
  /** From 1, in the program as it was given. */
  line: number
  column: number
  message: string
  /** It calls this function, which does not exist. */
  wanted?: string
  /** It is in a tool's arguments: at this JSON pointer, in a value of the same types as `sample`. */
  argument?: { tool: string; pointer: string; sample: unknown }
}

export interface TypeCheckAnswer {
  mistakes: Mistake[]
  /** The preparer's. With a syntax error, nothing was checked. */
  warnings: string[]
  syntaxError?: { name: string; message: string; line?: number; column?: number }
}
