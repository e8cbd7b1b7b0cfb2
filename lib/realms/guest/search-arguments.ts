// The search functions take positional arguments, while a call carries one JSON value.

const { isArray } = Array

function isRecord(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !isArray(value)
}

/** Models also pass a bare limit, a single name, or the object that the top-level search tool takes. */
export function searchArguments(name: string, first: unknown, second: unknown): unknown {
  if (name === 'describeTools') {
    if (isRecord(first) && 'names' in first) return first
    return { names: typeof first === 'string' ? [first] : first }
  }
  const options = isRecord(second) ? second : { limit: second }
  return { ...options, ...(isRecord(first) ? first : { query: first }) }
}
