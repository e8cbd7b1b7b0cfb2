// A `Login` in memory, as the SDK's OAuth flow reads and changes it.
import type { OAuthClientProvider } from '@modelcontextprotocol/client'
import { IDENTITY } from '../../sources/mcp/identity.js'
import type { Login } from './token-file.js'

/** Absent for a refresh, which must neither register a client nor send anyone to a browser. */
export interface Interaction {
  state: string
  clientMetadataUrl?: string
  open(url: URL): void
}

export function providerFor(login: Login, interaction?: Interaction): OAuthClientProvider {
  let verifier = ''
  let scope = login.tokens?.scope
  // The SDK would replace a client that belongs to another authorization server, and one from the config must stay.
  const mayRegister = interaction && !login.client?.issuer
  return {
    redirectUrl: login.redirectUrl,
    clientMetadataUrl: interaction?.clientMetadataUrl,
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
    // An answer that names no scope grants the one that was asked for.
    saveTokens: (tokens) => void (login.tokens = { ...tokens, scope: tokens.scope ?? scope }),
    saveDiscoveryState: (discovery) => void (login.discovery = discovery),
    saveCodeVerifier: (given) => void (verifier = given),
    redirectToAuthorization(url) {
      scope = url.searchParams.get('scope') ?? undefined
      interaction?.open(url)
    },
    ...(interaction && { state: () => interaction.state }),
    ...(mayRegister && { saveClientInformation: (client) => void (login.client = client) }),
  }
}
