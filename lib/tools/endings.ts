// What a tool's wrapper throws to say more than "the tool failed".

/** The tool did not run. The message is complete, tool id included. For `invalid` the core's own complaint wins. */
export class CallRefusal extends Error {
  constructor(
    readonly kind: 'invalid' | 'denied',
    message: string,
  ) {
    super(message)
    this.name = kind === 'invalid' ? 'ValidationError' : 'ApprovalError'
  }
}

/** Ends the whole run with this name and message, which the program cannot catch. */
export class RunEnding extends Error {
  constructor(
    override readonly name: string,
    message: string,
  ) {
    super(message)
  }
}
