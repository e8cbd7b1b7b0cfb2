// The ways in which servers say "too many requests", and for how long.
import { THROTTLED } from '../../tools/pacing/types.js'

interface Answer {
  status: number
  headers: Headers
}

/** Put them on the error that a tool throws, and pacing holds the tool's whole group back and sends the call again. */
export interface Throttling {
  [THROTTLED]: true
  retryAfterMs?: number
}

const FAMILIES = ['x-ratelimit', 'x-rate-limit', 'ratelimit']
const NUMBER = /^\d+(\.\d+)?$/
/** GitHub's secondary limits and Google's quotas may be told only in the body. */
const SAYS_RATE_LIMIT = /rate[ _-]?limit|too many requests/i
/** No wait is 30 years long, so a larger number is a time since 1970: in seconds, or past the next in milliseconds. */
const MIN_EPOCH_SECONDS = 1e9
const MIN_EPOCH_MS = 1e12

/** By the server's clock, which may differ from ours. */
function msUntil(time: number, headers: Headers): number | undefined {
  const ms = time - (Date.parse(headers.get('date') ?? '') || Date.now())
  return Number.isNaN(ms) ? undefined : Math.max(0, Math.ceil(ms))
}

/** Servers give seconds to wait, a time since 1970, or a date. */
function waitOf(value: string | undefined | null, headers: Headers): number | undefined {
  if (!value) return undefined
  if (!NUMBER.test(value)) return /\d:\d\d/.test(value) ? msUntil(Date.parse(value), headers) : undefined
  const number = Number(value)
  if (number < MIN_EPOCH_SECONDS) return Math.ceil(number * 1000)
  return msUntil(number < MIN_EPOCH_MS ? number * 1000 : number, headers)
}

/** From `x-ratelimit-reset` and its kin, or from the one `RateLimit` field of the IETF's drafts. */
function quotaField(headers: Headers, name: string, inDraft: RegExp): string | undefined {
  const values = FAMILIES.map((family) => headers.get(`${family}-${name}`))
  return values.find(Boolean) ?? inDraft.exec(headers.get('ratelimit') ?? '')?.[1]
}

/** What `Retry-After` asks for, with any status. */
export function retryAfterMsOf(headers: Headers): number | undefined {
  return waitOf(headers.get('retry-after'), headers)
}

/** Undefined unless the answer is a 429, or a 403 that means one. `body` is its text, if that has been read. */
export function throttlingOf({ status, headers }: Answer, body = ''): Throttling | undefined {
  const remaining = quotaField(headers, 'remaining', /\b(?:r|remaining)=(\d+)/)
  const isUsedUp = Number(remaining) === 0
  const meansLimit = isUsedUp || headers.has('retry-after') || SAYS_RATE_LIMIT.test(body)
  if (status !== 429 && !(status === 403 && meansLimit)) return undefined
  // With requests left, it was another limit that refused this one, and the quota's reset says nothing about it.
  const reset = isUsedUp || !remaining ? quotaField(headers, 'reset', /\b(?:t|reset)=(\d+)/) : undefined
  const retryAfterMs = retryAfterMsOf(headers) ?? waitOf(reset, headers)
  return { [THROTTLED]: true, ...(retryAfterMs !== undefined && { retryAfterMs }) }
}
