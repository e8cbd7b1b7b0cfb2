// Where a tool was called. Most tools are called from one place, which the program's text shows at no cost per call.

export interface CallSite {
  name: string
  /** Captured only when the text cannot tell. Its stack is formatted only if the call fails. */
  trace: Error | undefined
}

const { apply } = Reflect
const { indexOf } = String.prototype

function continuesName(character = ' '): boolean {
  return (
    character >= '0' &&
    (character <= '9' ||
      (character >= 'A' && character <= 'Z') ||
      character === '_' ||
      (character >= 'a' && character <= 'z'))
  )
}

/** The offset of `name` as a word of its own, or -1. */
export function findMention(source: string, name: string, from: number): number {
  let at = from - 1
  do at = apply(indexOf, source, [name, at + 1]) as number
  while (at >= 0 && continuesName(source[at + name.length]))
  return at
}

export function hasOneCallSite(source: string, name: string): boolean {
  const at = findMention(source, name, 0)
  return at >= 0 && source[at + name.length] === '(' && findMention(source, name, at + 1) < 0
}
