// The authorization code flow, from the server's challenge through the browser to the tokens.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client'
import type { OAuthSettings } from '../config/oauth-config.js'
import type { HttpEndpoint } from '../config/server-config.js'
import { openCallback } from './callback.js'
import { providerFor } from './provider.js'
import type { Login } from './token-file.js'

const LOGIN_TIMEOUT_MS = 10 * 60_000

/** A server's refusal says where its metadata is, and which scope it wants. */
async function challengeOf(
  { url, type, headers }: HttpEndpoint,
  send: FetchLike,
): Promise<{ resourceMetadataUrl?: URL; scope?: string }> {
  const response = await send(url, {
    redirect: 'manual',
    headers: {
      ...headers,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
    ...(type === 'http' && {
      method: 'POST',
      body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
    }),
  })
  await response.body?.cancel()
  return extractWWWAuthenticateParams(response)
}

function openInBrowser(url: URL): void {
  if (!/^https?:$/.test(url.protocol)) throw new Error(`its authorization endpoint is a ${url.protocol} URL`)
  console.log(`Open this address to log in:\n\n${url.href}\n`)
  const opener = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] }[
    process.platform as string
  ] ?? ['xdg-open']
  const [command, ...args] = process.env.BROWSER ? [process.env.BROWSER] : process.stdout.isTTY ? opener : []
  // Where that fails, the address is on the screen.
  if (command)
    spawn(command, [...args, url.href], { stdio: 'ignore', detached: true })
      .on('error', () => {})
      .unref()
}

/** After a step-up, the new token must still do all that the last one did. Undefined leaves it to the metadata. */
function scopeToAsk(configured?: string, challenged?: string, last?: Login): string | undefined {
  if (!last?.neededScope) return configured ?? challenged
  const held =
    last.tokens?.scope ?? challenged ?? last.discovery?.resourceMetadata?.scopes_supported?.join(' ')
  return computeScopeUnion(configured ?? computeScopeUnion(challenged, held), last.neededScope)
}

/** It stays bound to the authorization server of its last login, so that no other is sent its secret. */
function configuredClient({ clientId, clientSecret }: OAuthSettings, last?: Login): Login['client'] {
  if (!clientId) return undefined
  const issuer = last?.client?.client_id === clientId ? last.client.issuer : undefined
  return { client_id: clientId, client_secret: clientSecret, issuer }
}

/** RFC 9207. Nothing in another issuer's answer is acted on or shown, not even its error or its name. */
function codeIn(query: URLSearchParams, { discovery }: Login): string {
  const metadata = discovery?.authorizationServerMetadata
  const code = query.get('code')
  const expectedIssuer = metadata?.issuer ?? (code ? undefined : discovery?.authorizationServerUrl)
  try {
    validateAuthorizationResponseIssuer({
      iss: query.get('iss') ?? undefined,
      expectedIssuer,
      issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
    })
  } catch {
    throw new Error(`the browser's answer does not name ${expectedIssuer} as its issuer, so it is ignored`)
  }
  if (code) return code
  throw new Error(`it was refused: ${JSON.stringify(query.get('error_description') ?? query.get('error'))}`)
}

/** `last` is the login that this one replaces. */
export async function authorize(
  endpoint: HttpEndpoint,
  last: Login | undefined,
  send: FetchLike,
  stop: AbortSignal,
): Promise<Login> {
  const settings = endpoint.oauth!
  const state = randomUUID()
  const callback = await openCallback(state, settings)
  try {
    const login: Login = {
      redirectUrl: callback.url,
      client: configuredClient(settings, last),
      neededScope: last?.neededScope,
    }
    const { clientMetadataUrl } = settings
    const provider = providerFor(login, { state, clientMetadataUrl, open: openInBrowser })
    const challenge = await challengeOf(endpoint, send)
    const options = {
      serverUrl: endpoint.url,
      resourceMetadataUrl: challenge.resourceMetadataUrl,
      scope: scopeToAsk(settings.scope, challenge.scope, last),
      fetchFn: send,
    }
    await auth(provider, options)

    const query = await Promise.race([
      callback.answer,
      once(stop, 'abort'),
      sleep(LOGIN_TIMEOUT_MS, undefined, { ref: false }),
    ])
    if (!(query instanceof URLSearchParams)) throw new Error('the browser did not come back')
    const authorizationCode = codeIn(query, login)
    await auth(provider, { ...options, authorizationCode, iss: query.get('iss') ?? undefined })
    return login
  } finally {
    callback.close()
  }
}
