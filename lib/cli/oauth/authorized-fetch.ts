// Sends a server the token that `login` has saved, and refreshes it when the server refuses it.
import { auth, type FetchLike } from '@modelcontextprotocol/client'
import { providerFor } from './provider.js'
import { TokenFile } from './token-file.js'

const REFRESH_TIMEOUT_MS = 20_000

/** For the authorization server, which gets none of the entry's headers. */
export const boundedFetch: FetchLike = (url, init) =>
  fetch(url, { ...init, signal: AbortSignal.timeout(REFRESH_TIMEOUT_MS) })

/** The file is read for each request, so a login, a logout or another process's refresh counts at once. */
export function authorizedFetch(serverUrl: URL): FetchLike {
  const file = new TokenFile(serverUrl)
  const savedToken = (): string | undefined => file.read()?.tokens?.access_token
  let refreshing: Promise<void> | undefined

  async function refresh(): Promise<void> {
    const login = file.read()
    if (!login?.tokens?.refresh_token) return
    // A refusal removes nothing: another process may just have used the same refresh token, and saved the next.
    const result = await auth(providerFor(login), { serverUrl, fetchFn: boundedFetch }).catch(() => undefined)
    if (result === 'AUTHORIZED' && file.read()) file.write(login)
  }

  function send(
    url: string | URL,
    init: RequestInit | undefined,
    token: string | undefined,
  ): Promise<Response> {
    const headers = new Headers(init?.headers)
    if (token && new URL(url).origin === serverUrl.origin) headers.set('authorization', `Bearer ${token}`)
    return fetch(url, { ...init, headers })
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
