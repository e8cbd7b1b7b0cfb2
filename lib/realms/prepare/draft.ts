import type { Edits } from './edits.js'
import type { Wrapper } from './wrapper.js'

/** One program on its way to becoming JavaScript. */
export interface Draft {
  /** As long as the text that was given, with spaces in place of fences and prose. */
  text: string
  edits: Edits
  wrapper: Wrapper
  warnings: string[]
  /** In a sandbox's Node, `import()` stays as it is. */
  canImport: boolean
}

/** Why a program cannot run. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message)
  }
}
