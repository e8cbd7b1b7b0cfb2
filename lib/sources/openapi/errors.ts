// What a call of an operation throws.
import { isObject, messageOf, namedError } from '../../base/objects.js'
import { THROTTLED } from '../../tools/pacing/types.js'

/** An argument that cannot be sent as it is. The message starts with the argument's place. */
export class BadArgument extends Error {}

interface Details {
  status?: number
  body?: unknown
  retryAfterMs?: number
  retryable: boolean
  unknownOutcome?: boolean
  [THROTTLED]?: boolean
}

/** `fetch` says "fetch failed", and keeps the reason in `cause`. */
export function reasonOf(thrown: unknown): string {
  const cause = (isObject(thrown) && thrown.cause) || thrown
  return messageOf(cause) || (isObject(cause) && typeof cause.code === 'string' ? cause.code : '')
}

/** No further attempt could go otherwise. */
export function finalError(message: string): Error {
  return Object.assign(new Error(message), { retryable: false })
}

/** It has no `cause`: the errors of HTTP clients hold the request, credentials included. */
export function callError(name: 'HttpError' | 'NetworkError', message: string, details: Details): Error {
  const advice = details.unknownOutcome ? '. It may have taken effect: check before you send it again' : ''
  return Object.assign(namedError(name, message + advice), details)
}
