// Where an operation's requests go.
import type { Fields } from '../../base/objects.js'
import { listOf } from '../../base/schema-document.js'
import { fieldsOf, textOf } from './document.js'
import { OWNER } from './options.js'
import { PATH_VARIABLE } from './paths.js'

export function httpUrl(text: string, base?: string | URL): URL | undefined {
  const url = URL.canParse(text, base?.toString()) ? new URL(text, base) : undefined
  return url && /^https?:$/.test(url.protocol) ? url : undefined
}

/** The messages leave the value out, as it may hold a key. */
export function readBaseUrl(baseUrl: unknown): URL | undefined {
  if (baseUrl === undefined) return undefined
  const url = (typeof baseUrl === 'string' || baseUrl instanceof URL) && httpUrl(String(baseUrl))
  if (!url) throw new TypeError(`${OWNER}: baseUrl must be a URL that starts with http:// or https://`)
  if (url.username || url.password) {
    throw new TypeError(`${OWNER}: baseUrl must not hold a user or a password. Give an Authorization header`)
  }
  return url
}

export interface Server {
  url: URL
  /** It is plain http, and the document's https server is another one, such as production beside a sandbox. */
  refusesCredentials?: boolean
}

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/

export function isInClear({ protocol, hostname }: URL): boolean {
  return protocol === 'http:' && !LOOPBACK.test(hostname)
}

/** A variable has its default, unless that is `http` and it may also be `https`. */
function addressOf({ url, variables }: Fields, documentUrl?: string): URL | undefined {
  const address = textOf(url)?.replace(PATH_VARIABLE, (variable, name: string) => {
    const { default: given = variable, enum: allowed } = fieldsOf(fieldsOf(variables)[name])
    const secure = String(given).replace(/^http\b/, 'https')
    return listOf(allowed).includes(secure) ? secure : String(given)
  })
  if (!address || address.includes('{')) return undefined
  return httpUrl(address.replace(/^\/\//, 'https://'), documentUrl)
}

/**
 * The first of `servers` that has an address, over https if the document shows that its host speaks it. Another host
 * is never taken in its place. `ofDocument` are the servers of the whole document.
 */
export function serverOf(servers: unknown, ofDocument: unknown, documentUrl?: string): Server | undefined {
  const addressesOf = (list: unknown): URL[] =>
    listOf(list).flatMap((server) => addressOf(fieldsOf(server), documentUrl) ?? [])
  const own = addressesOf(servers ?? [{ url: '/' }])
  const [first] = own
  if (first?.protocol !== 'http:') return first && { url: first }
  const secure = [...own, ...addressesOf(ofDocument)].filter(({ protocol }) => protocol === 'https:')
  const placeOf = ({ hostname, pathname }: URL): string => hostname + pathname.replace(/\/+$/, '')
  const twin = secure.find((other) => placeOf(other) === placeOf(first))
  if (twin) return { url: twin }
  const upgraded = new URL(first.href.replace('http:', 'https:'))
  const isSpoken = [...secure, httpUrl(documentUrl ?? '')].some((other) => other?.origin === upgraded.origin)
  if (isSpoken) return { url: upgraded }
  return { url: first, refusesCredentials: secure.length > 0 && isInClear(first) }
}
