// Small questions about values that come from users.

export type Fields = Record<PropertyKey, unknown>

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function'
}

/** Passes a value on at once, and a promised one when it comes, so that synchronous work pays for no promise. */
export function andThen<Value, Next>(
  value: Value | PromiseLike<Value>,
  next: (value: Value) => Next,
): Next | Promise<Awaited<Next>> {
  return isThenable(value) ? (Promise.resolve(value).then(next) as Promise<Awaited<Next>>) : next(value)
}

export function messageOf(thrown: unknown): string {
  if (isObject(thrown) && typeof thrown.message === 'string') return thrown.message
  return typeof thrown === 'object' ? 'an object without a message was thrown' : String(thrown)
}

export function namedError(name: string, message: string): Error {
  const error = new Error(message)
  error.name = name
  return error
}
