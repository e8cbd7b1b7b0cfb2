// `codemode-isolate login` and `logout`.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { auth, extractWWWAuthenticateParams } from '@modelcontextprotocol/client'
import type { Config } from '../config/config.js'
import type { HttpEndpoint } from '../config/server-config.js'
import { reasonOf, report, UsageError } from '../io/report.js'
import { boundedFetch } from './authorized-fetch.js'
import { openCallback } from './callback.js'
import { providerFor } from './provider.js'
import { type Login, TokenFile } from './token-file.js'

const LOGIN_TIMEOUT_MS = 10 * 60_000

/** `server` is a name in the config, or a URL. */
function endpointOf(server: string, { servers, skipped, path }: Config): HttpEndpoint {
  const endpoint = servers.find(({ name }) => name === server)?.endpoint
  if (endpoint?.type === 'stdio')
    throw new UsageError(`"${server}" is a stdio server. Only one with a "url" has a login.`)
  if (endpoint) return endpoint
  if (/^https?:/i.test(server) && URL.canParse(server))
    return { type: 'http', url: new URL(server), headers: {}, oauth: {} }
  if (!path) throw new UsageError(`Give the server's URL, or --config FILE to look "${server}" up in.`)
  const known = servers.map(({ name }) => name).join(', ') || 'none'
  throw new UsageError(skipped.get(server) ?? `${path} has no server "${server}". It has: ${known}.`)
}

/** A server's refusal says where its metadata is, and which scope it wants. */
async function challengeOf({
  url,
  type,
  headers,
}: HttpEndpoint): Promise<{ resourceMetadataUrl?: URL; scope?: string }> {
  const response = await boundedFetch(url, {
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

async function authorize(endpoint: HttpEndpoint, stop: AbortSignal): Promise<Login> {
  const { clientId, clientSecret, scope, callbackPort } = endpoint.oauth!
  const state = randomUUID()
  const callback = await openCallback(state, callbackPort)
  try {
    const client = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined
    const saved: Login = { redirectUrl: callback.url, client }
    const provider = providerFor(saved, { state, open: openInBrowser })
    const challenge = await challengeOf(endpoint)
    const options = {
      serverUrl: endpoint.url,
      resourceMetadataUrl: challenge.resourceMetadataUrl,
      scope: scope ?? challenge.scope,
      fetchFn: boundedFetch,
    }
    await auth(provider, options)

    const query = await Promise.race([
      callback.answer,
      once(stop, 'abort'),
      sleep(LOGIN_TIMEOUT_MS, undefined, { ref: false }),
    ])
    if (!(query instanceof URLSearchParams)) throw new Error('the browser did not come back')
    const code = query.get('code')
    if (!code)
      throw new Error(
        `it was refused: ${JSON.stringify(query.get('error_description') ?? query.get('error'))}`,
      )
    await auth(provider, { ...options, authorizationCode: code, iss: query.get('iss') ?? undefined })
    return saved
  } finally {
    callback.close()
  }
}

export async function login(server: string, config: Config, stop: AbortSignal): Promise<number> {
  const endpoint = endpointOf(server, config)
  if (!endpoint.oauth)
    throw new UsageError(
      `"${server}" has an Authorization header or switches "oauth" off, so a login would not be used.`,
    )
  const file = new TokenFile(endpoint.url)
  file.read() // A file that a newer release wrote is not overwritten.
  try {
    file.write(await authorize(endpoint, stop))
  } catch (error) {
    if (error instanceof UsageError) throw error
    const advice = /registration/i.test(reasonOf(error))
      ? ' If you have a client id, put it in the entry\'s "oauth": { "clientId" }.'
      : ''
    report(`The login to "${server}" failed: ${reasonOf(error)}${advice}`)
    return 1
  }
  console.log(`Logged in to "${server}". The tokens are in ${file.path}`)
  return 0
}

/** RFC 7009. Revoking the refresh token ends the access tokens too. */
async function revoke({ tokens, client, discovery }: Login): Promise<void> {
  const address = (discovery?.authorizationServerMetadata as { revocation_endpoint?: string } | undefined)
    ?.revocation_endpoint
  if (!address || !tokens || !client) return
  const body = new URLSearchParams({
    token: tokens.refresh_token ?? tokens.access_token,
    client_id: client.client_id,
  })
  if (client.client_secret) body.set('client_secret', client.client_secret)
  const { ok, status } = await boundedFetch(address, { method: 'POST', body, redirect: 'error' })
  if (!ok) throw new Error(`HTTP ${status}`)
}

export async function logout(server: string, config: Config): Promise<number> {
  const file = new TokenFile(endpointOf(server, config).url)
  if (!existsSync(file.path)) {
    console.log(`You were not logged in to "${server}".`)
    return 0
  }
  try {
    await revoke(file.read()!)
  } catch (error) {
    report(`The tokens could not be revoked at the server: ${reasonOf(error)}`)
  }
  file.remove()
  console.log(`Logged out of "${server}".`)
  return 0
}
