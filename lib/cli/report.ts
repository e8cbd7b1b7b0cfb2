// What the command says about itself. Standard output is kept for results and for the protocol.

/** The command line or a file that it names is wrong. */
export class UsageError extends Error {}

export function report(message: string): void {
  process.stderr.write(`codemode-isolate: ${message}\n`)
}

/** With its cause, since `fetch` says only "fetch failed". */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  const cause = error.cause instanceof Error ? error.cause.message : ''
  return cause && !error.message.includes(cause) ? `${error.message} (${cause})` : error.message
}
