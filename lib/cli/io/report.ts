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

const reported = new Set<string>()

/** For what is found again each time that the catalog is built. */
export function reportOnce(message: string): void {
  if (!reported.has(message)) report(message)
  reported.add(message)
}

/** A command line for a person to paste. */
export function commandLine(...words: (string | undefined)[]): string {
  const quoted = (word: string): string => {
    if (/^[\w@%+=:,./-]+$/.test(word)) return word
    return process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`
  }
  // Whoever starts it with npx may not have it on their PATH.
  const name = process.env.npm_command === 'exec' ? 'npx codemode-isolate' : 'codemode-isolate'
  return [name, ...words.filter((word) => word !== undefined).map(quoted)].join(' ')
}
