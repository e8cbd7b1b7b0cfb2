// `codemode-isolate login` and `logout`.
import { existsSync } from 'node:fs'
import { AuthorizationServerMismatchError, type FetchLike } from '@modelcontextprotocol/client'
import type { Config } from '../config/config.js'
import type { HttpEndpoint } from '../config/server-config.js'
import { reasonOf, report, UsageError } from '../io/report.js'
import { authorize } from './authorize.js'
import { boundedFetch } from './authorized-fetch.js'
import { type Login, TokenFile } from './token-file.js'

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

const fetchFor = (server: string, { servers }: Config): FetchLike =>
  boundedFetch(servers.find(({ name }) => name === server)?.timeout)

function explain(error: unknown, last: Login | undefined): string {
  if (error instanceof AuthorizationServerMismatchError)
    return 'it now names another authorization server than the one that its "clientId" belongs to. If that is right, log out first.'
  const reason = reasonOf(error)
  if (/registration/i.test(reason))
    return `${reason}. Give the entry's "oauth" a "clientId", or the "clientMetadataUrl" of a Client ID Metadata Document.`
  if (last?.neededScope)
    return `${reason}. It asked for ${JSON.stringify(last.neededScope)} too, which the server had wanted. After a logout it does not.`
  return reason
}

export async function login(server: string, config: Config, stop: AbortSignal): Promise<number> {
  const endpoint = endpointOf(server, config)
  if (!endpoint.oauth)
    throw new UsageError(
      `"${server}" has an Authorization header or switches "oauth" off, so a login would not be used.`,
    )
  const file = new TokenFile(endpoint.url)
  const last = file.read()
  try {
    file.write(await authorize(endpoint, last, fetchFor(server, config), stop))
  } catch (error) {
    if (error instanceof UsageError) throw error
    report(`The login to "${server}" failed: ${explain(error, last)}`)
    return 1
  }
  console.log(`Logged in to "${server}". The tokens are in ${file.path}`)
  return 0
}

/** RFC 7009. Revoking the refresh token ends the access tokens too. */
async function revoke({ tokens, client, discovery }: Login, send: FetchLike): Promise<void> {
  const address = (discovery?.authorizationServerMetadata as { revocation_endpoint?: string } | undefined)
    ?.revocation_endpoint
  if (!address || !tokens || !client) return
  const body = new URLSearchParams({
    token: tokens.refresh_token ?? tokens.access_token,
    client_id: client.client_id,
  })
  if (client.client_secret) body.set('client_secret', client.client_secret)
  const { ok, status } = await send(address, { method: 'POST', body, redirect: 'error' })
  if (!ok) throw new Error(`HTTP ${status}`)
}

export async function logout(server: string, config: Config): Promise<number> {
  const file = new TokenFile(endpointOf(server, config).url)
  if (!existsSync(file.path)) {
    console.log(`You were not logged in to "${server}".`)
    return 0
  }
  try {
    await revoke(file.read()!, fetchFor(server, config))
  } catch (error) {
    report(`The tokens could not be revoked at the server: ${reasonOf(error)}`)
  }
  file.remove()
  console.log(`Logged out of "${server}".`)
  return 0
}
