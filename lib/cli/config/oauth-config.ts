// The `oauth` of a server's entry.
import { ConfigEntry } from './entry.js'
import type { JsonNode } from './json-node.js'
import type { Variables } from './variables.js'

export interface OAuthSettings {
  /** For an authorization server that registers no clients by itself. */
  clientId?: string
  clientSecret?: string
  /** Of a Client ID Metadata Document, which stands for a registration where the authorization server reads those. */
  clientMetadataUrl?: string
  scope?: string
  /** As written, since an authorization server compares it letter by letter. */
  redirectUri?: string
  callbackPort?: number
}

/** The loopback names that a login listens at. */
export const isCallbackHost = ({ hostname }: URL): boolean =>
  ['localhost', '127.0.0.1', '[::1]'].includes(hostname)

function readPort(node: JsonNode | undefined): number | undefined {
  if (node && !(/^\d+$/.test(node.text()) && Number(node.text()) < 2 ** 16))
    throw node.mustBe('a port number')
  return node && Number(node.text())
}

function readRedirectUri(node: JsonNode, callbackPort: number | undefined, variables: Variables): string {
  const url = variables.url(node)
  if (url.href.includes('#')) throw node.mustBe('a URL without a fragment')
  if (url.protocol === 'http:' && !isCallbackHost(url))
    throw node.mustBe('an https:// URL, or one on localhost, 127.0.0.1 or [::1]')
  if (url.protocol === 'https:' && !callbackPort)
    throw node.error(
      'is an https:// URL, so it needs "callbackPort": the local port to which that address leads',
    )
  return variables.text(node).trim()
}

function readClientMetadataUrl(node: JsonNode, variables: Variables): string {
  const { protocol, pathname } = variables.url(node)
  if (protocol !== 'https:' || pathname === '/') throw node.mustBe('an https:// URL with a path')
  return variables.text(node).trim()
}

/** Undefined when it is switched off. Cursor writes `auth`, with its keys in capitals. */
export function readOAuth(node: JsonNode | undefined, variables: Variables): OAuthSettings | undefined {
  if (!node?.isObject) return node?.value === false ? undefined : {}
  const entry = new ConfigEntry(node)
  const text = (member: JsonNode | undefined): string | undefined => member && variables.text(member)
  const scopes = entry.get('scopes', 'scope')
  const callbackPort = readPort(entry.get('callbackPort'))
  const redirect = entry.get('redirectUri', 'redirectUrl', 'callbackUrl')
  const document = entry.get('clientMetadataUrl')
  const settings = {
    clientId: text(entry.get('clientId', 'CLIENTID')),
    clientSecret: text(entry.get('clientSecret', 'CLIENTSECRET')),
    clientMetadataUrl: document && readClientMetadataUrl(document, variables),
    scope: scopes?.isArray ? scopes.strings().join(' ') : text(scopes),
    redirectUri: redirect && readRedirectUri(redirect, callbackPort, variables),
    callbackPort,
  }
  const { isSwitchedOff } = entry
  entry.finish()
  return isSwitchedOff ? undefined : settings
}
