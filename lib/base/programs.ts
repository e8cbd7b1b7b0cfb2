// How the host, the core and the guest name the parts of saved programs. csrc/ knows `runProgram` by name too.

/** The builtin that gives a program its `input`, before its first line. As a recorded read, it is never source text. */
export const READ_INPUT = 'readProgramInput'

/** What the builtin `runProgram` gives the guest, which then runs it. */
export interface LoadedProgram {
  /** As in `PreparedProgram`. */
  code: string
  /** The functions of the tools that it names. */
  functions: string[]
  /** It may look tools up by a computed name. */
  dynamic: boolean
  /** For the fields that the input lacks. */
  defaults: Record<string, unknown>
}
