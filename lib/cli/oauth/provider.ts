// A `Login` in memory, as the SDK's OAuth flow reads and changes it.
import type { OAuthClientProvider } from '@modelcontextprotocol/client'
import { IDENTITY } from '../../sources/mcp/identity.js'
import type { Login } from './token-file.js'

/** Absent for a refresh, which must neither register a client nor send anyone to a browser. */
export interface Interaction {
  state: string
  open(url: URL): void
}

export function providerFor(login: Login, interaction?: Interaction): OAuthClientProvider {
  let verifier = ''
  return {
    redirectUrl: login.redirectUrl,
    clientMetadata: {
      client_name: IDENTITY.name,
      redirect_uris: [login.redirectUrl],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: () => login.client,
    tokens: () => login.tokens,
    discoveryState: () => login.discovery,
    codeVerifier: () => verifier,
    saveTokens: (tokens) => void (login.tokens = tokens),
    saveDiscoveryState: (discovery) => void (login.discovery = discovery),
    saveCodeVerifier: (given) => void (verifier = given),
    redirectToAuthorization: (url) => interaction?.open(url),
    ...(interaction && {
      state: () => interaction.state,
      saveClientInformation: (client) => void (login.client = client),
    }),
  }
}
