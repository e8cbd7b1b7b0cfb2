// The HTTP refusals whose meaning lies in their headers, which the SDK's errors drop.
import { extractWWWAuthenticateParams } from '@modelcontextprotocol/client'
import { describeValue } from '../../base/options.js'
import { throttlingOf } from '../../sources/http/rate-limit.js'
import { readBytes } from '../../sources/http/read-bytes.js'
import { inOneLine, ServerFailure } from '../../sources/mcp/failure.js'

const MAX_READ_BYTES = 2 ** 16

/** The token is good, but does not allow this request. */
class LacksScope extends ServerFailure {}

export const lacksScope = (error: unknown): boolean =>
  error instanceof LacksScope || (error instanceof Error && lacksScope(error.cause))

/** Throws for a rate limit or a missing scope. Gives any other answer back, for the SDK to read. */
export async function unlessRefused(response: Response): Promise<Response> {
  const { status } = response
  if (status !== 403 && status !== 429) return response
  const body = (await readBytes(response, MAX_READ_BYTES)).bytes.toString()
  const { error, scope } = extractWWWAuthenticateParams(response)
  if (status === 403 && error === 'insufficient_scope') {
    const lacking = scope ? `the scope ${describeValue(scope)}` : 'a scope'
    throw new LacksScope(`answered HTTP 403: its token lacks ${lacking}`, { status })
  }
  const throttling = throttlingOf(response, body)
  if (!throttling) return new Response(body, response)
  const said = body.trim() && `. It said: ${inOneLine(body)}`
  throw new ServerFailure(`answered HTTP ${status}: too many requests${said}`, { status, ...throttling })
}
