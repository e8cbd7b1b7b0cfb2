import { Match, type PatternMatcher } from './core.js'

const MAX_CACHED_PATTERNS = 1024
const cache = new Map<string, RegExp | undefined>()

function compile(pattern: string): RegExp | undefined {
  // zod writes escapes such as `\-`, which the `u` flag refuses.
  for (const flags of ['u', '']) {
    try {
      return new RegExp(pattern, flags)
    } catch {
      continue
    }
  }
  return undefined
}

/** Matches on this thread, for as long as it takes. */
export const matchPattern: PatternMatcher = (pattern, subject) => {
  if (!cache.has(pattern)) {
    if (cache.size >= MAX_CACHED_PATTERNS) cache.clear()
    cache.set(pattern, compile(pattern))
  }
  const expression = cache.get(pattern)
  if (!expression) return Match.BAD_PATTERN
  try {
    return subject === undefined || expression.test(subject) ? Match.YES : Match.NO
  } catch {
    return Match.STOPPED // The engine ran out of stack.
  }
}
