// What a call of an operation throws.
import { namedError } from '../../base/objects.js'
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

/** It has no `cause`: the errors of HTTP clients hold the request, credentials included. */
export function callError(name: 'HttpError' | 'NetworkError', message: string, details: Details): Error {
  const { unknownOutcome, ...others } = details
  const advice = unknownOutcome ? '. It may have taken effect: check before you send it again' : ''
  return Object.assign(namedError(name, message + advice), others, unknownOutcome && { unknownOutcome })
}
