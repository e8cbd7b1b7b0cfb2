// Sends a server the token that `login` has saved, refreshes it when the server refuses it, and notes a scope that it lacks.
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
} from '@modelcontextprotocol/client'
import { httpFetch } from '../../sources/http/fetch.js'
import { providerFor } from './provider.js'
import { TokenFile } from './token-file.js'

const OAUTH_TIMEOUT_MS = 20_000
/** It must fit into an address, however many scopes a server thinks up. */
const MAX_SCOPE_LENGTH = 2000

/** For the requests of a login or a refresh. A server whose calls may take longer gets that time here too. */
export function boundedFetch(serverTimeoutMs = 0): FetchLike {
  const timeoutMs = Math.max(OAUTH_TIMEOUT_MS, serverTimeoutMs)
  return (url, init) => httpFetch(url, { ...init, signal: AbortSignal.timeout(timeoutMs) })
}

/** A server names the scope that a request needs. Only a person can grant it, so it is kept for the next login. */
function noteNeededScope(file: TokenFile, response: Response): void {
  const { error, scope } = extractWWWAuthenticateParams(response)
  const login = error === 'insufficient_scope' && file.read()
  if (!login) return
  const neededScope = computeScopeUnion(login.neededScope, scope)
  if (neededScope && neededScope !== login.neededScope && neededScope.length <= MAX_SCOPE_LENGTH)
    file.write({ ...login, neededScope })
}

/** The file is read for each request, so a login, a logout or another process's refresh counts at once. */
export function authorizedFetch(serverUrl: URL, serverTimeoutMs?: number): FetchLike {
  const file = new TokenFile(serverUrl)
  const savedToken = (): string | undefined => file.read()?.tokens?.access_token
  let refreshing: Promise<void> | undefined

  async function refresh(): Promise<void> {
    const login = file.read()
    if (!login?.tokens?.refresh_token) return
    const before = login.tokens.access_token
    const options = { serverUrl, fetchFn: boundedFetch(serverTimeoutMs) }
    // A refusal removes nothing: another process may just have used the same refresh token, and saved the next.
    const result = await auth(providerFor(login), options).catch(() => undefined)
    const current = file.read()
    // A login or a logout in the meantime stands.
    if (result === 'AUTHORIZED' && current?.tokens?.access_token === before)
      file.write({ ...login, neededScope: current.neededScope })
  }

  async function send(
    url: string | URL,
    init: RequestInit | undefined,
    token: string | undefined,
  ): Promise<Response> {
    const headers = new Headers(init?.headers)
    if (token && new URL(url).origin === serverUrl.origin) headers.set('authorization', `Bearer ${token}`)
    const response = await httpFetch(url, { ...init, headers })
    if (response.status === 401 || response.status === 403) noteNeededScope(file, response)
    return response
  }

  return async (url, init) => {
    const token = savedToken()
    const response = await send(url, init, token)
    if (response.status !== 401 || !token) return response
    // One refresh for all the requests that were refused together, since a refresh token may work only once.
    if (savedToken() === token) await (refreshing ??= refresh().finally(() => (refreshing = undefined)))
    const renewed = savedToken()
    if (!renewed || renewed === token) return response
    await response.body?.cancel()
    return send(url, init, renewed)
  }
}
