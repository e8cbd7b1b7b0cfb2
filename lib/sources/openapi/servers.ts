// Where an operation's requests go.
import type { Fields } from '../../base/objects.js'
import { listOf } from '../../base/schema-document.js'
import { fieldsOf, textOf } from './document.js'
import { OWNER } from './options.js'
import { PATH_VARIABLE } from './parameters.js'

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

/** The first server that has an address once its variables have their defaults. */
export function serverOf({ servers = [{ url: '/' }] }: Fields, documentUrl?: string): URL | undefined {
  for (const { url, variables } of listOf(servers).map(fieldsOf)) {
    const address = textOf(url)?.replace(PATH_VARIABLE, (variable, name: string) =>
      String((fieldsOf(fieldsOf(variables)[name]).default as string | undefined) ?? variable),
    )
    const server = address && !address.includes('{') && httpUrl(address, documentUrl)
    if (server) return server
  }
  return undefined
}
