// The host's own headers, and keeping what is secret in them from the program.
import { Buffer } from 'node:buffer'
import { type Fields, isObject } from '../../base/objects.js'
import { entriesOf } from '../../base/schema-document.js'
import { type ApiDocument, fieldsOf, textOf } from './document.js'
import { OWNER } from './options.js'

const SECRET_NAME =
  /(auth|authorization|authentication|token|key|secret|password|cookie|session(-?id)?|signature|credentials?|jwt)$/i
/** They describe the request, and error messages quote them. */
const PLAIN_NAME = /^(accept|content-|user-agent)|version$|idempotency/i
/** Anything shorter would also be found in honest data. */
const MIN_SECRET_LENGTH = 8
const REDACTED = '[redacted]'

/** The messages leave the values out. */
export function readHeaders(values: unknown): Headers {
  if (!isObject(values))
    throw new TypeError(`${OWNER}: headers must be a record, or a function that gives one`)
  const headers = new Headers()
  const entries = Symbol.iterator in values ? [...(values as unknown as Headers)] : Object.entries(values)
  for (const [name, value] of entries) {
    if (typeof value !== 'string' && typeof value !== 'number') {
      throw new TypeError(
        `${OWNER}: the header "${name}" must be a string, got ${value === null ? 'null' : typeof value}`,
      )
    }
    try {
      headers.set(name, String(value))
    } catch {
      throw new TypeError(
        `${OWNER}: the header "${name.split(/[:\s]/)[0]}" has a character that HTTP does not allow`,
      )
    }
  }
  return headers
}

/** Any header may be one, unless it describes the request. */
export function hasCredentials(headers: Headers): boolean {
  return [...headers.keys()].some((name) => !PLAIN_NAME.test(name))
}

/** The names, in lower case, under which the document takes an API key. */
export function keyNamesOf({ root }: ApiDocument): Set<string> {
  const schemes = entriesOf(fieldsOf(root.components).securitySchemes ?? root.securityDefinitions)
  return new Set(schemes.flatMap(([, scheme]) => textOf(fieldsOf(scheme).name)?.toLowerCase() ?? []))
}

export function cookiesOf(headers: Headers): [name: string, value: string][] {
  return Array.from(headers.get('cookie')?.matchAll(/([^=;\s]+)=([^;]*)/g) ?? [], ([, name, value]) => [
    name!,
    value!,
  ])
}

/** A server that quotes a credential may leave out `Bearer`, decode `Basic`, or escape it for a URL. */
function spellingsOf(value: string): string[] {
  const [, scheme, token = value] = /^(\w+) +(.+)$/.exec(value) ?? []
  const login = /^basic$/i.test(scheme ?? '') ? Buffer.from(token, 'base64').toString() : ''
  // With no password, the user is the key.
  const password = login.slice(login.indexOf(':') + 1) || login.slice(0, -1)
  return [token.length < MIN_SECRET_LENGTH ? value : token, password]
    .flatMap((text) => [text, encodeURIComponent(text), JSON.stringify(text).slice(1, -1)])
    .filter((text) => text.length >= MIN_SECRET_LENGTH)
}

export class Redactor {
  /** Whether it has replaced anything. */
  hasRedacted = false
  private readonly secrets: string[]

  private constructor(values: string[]) {
    this.secrets = [...new Set(values.flatMap(spellingsOf))].sort((a, b) => b.length - a.length)
  }

  /** A reply loses only what is surely a credential, as a tenant's id may well be part of its data. */
  static of(headers: Headers, server: URL, keyNames: Set<string>): { replies: Redactor; errors: Redactor } {
    const all = [...headers, ...cookiesOf(headers), ...server.searchParams].filter(
      ([name]) => !PLAIN_NAME.test(name),
    )
    const cookies = new Set(cookiesOf(headers).map(([name]) => name))
    const sure = all.filter(
      ([name]) => SECRET_NAME.test(name) || keyNames.has(name.toLowerCase()) || cookies.has(name),
    )
    const redactorOf = (pairs: string[][]): Redactor => new Redactor(pairs.map(([, value]) => value!))
    return { replies: redactorOf(sure), errors: redactorOf(all) }
  }

  text(text: string): string {
    const redacted = this.secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text)
    this.hasRedacted ||= redacted !== text
    return redacted
  }

  /** After parsing, since JSON has many ways to spell one string. */
  data(data: unknown): unknown {
    if (this.secrets.length === 0) return data
    const json = JSON.stringify(data)
    return this.secrets.some((secret) => json.includes(secret)) ? this.copy(data) : data
  }

  private copy(data: unknown): unknown {
    if (typeof data === 'string') return this.text(data)
    if (Array.isArray(data)) return data.map((item) => this.copy(item))
    if (!isObject(data)) return data
    return Object.fromEntries(
      Object.entries(data).map(([key, value]) => [this.text(key), this.copy(value)]),
    ) as Fields
  }
}
