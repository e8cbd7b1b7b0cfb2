// The name under which an API's tools share their limits. Hosts that set up the same API must arrive at the same one.
import { createHash } from 'node:crypto'
import { newLocalGroup } from '../../tools/pacing/index.js'
import type { ToolsFromOpenApiOptions } from './options.js'

/** Enough to tell accounts apart. The name is stored, and should say little about the credentials. */
const HASH_LENGTH = 10

/** `headers` is undefined where a function gives them. */
export function groupOf(
  { prefix, rate, fetch }: ToolsFromOpenApiOptions,
  headers?: Headers,
  server?: URL,
): string {
  // Functions hide whose account it is. With no rate to share, one account's wait need not hold up another's.
  if ((!headers || fetch) && !rate) return newLocalGroup()
  const identity = JSON.stringify([server?.href, prefix, [...(headers ?? [])], rate?.calls, rate?.perMs])
  return `openapi-${server?.host ?? ''}-${createHash('sha256').update(identity).digest('hex').slice(0, HASH_LENGTH)}`
}
