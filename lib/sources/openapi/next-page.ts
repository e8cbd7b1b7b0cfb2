// Whether a reply is a page that others follow, and where the next one is: by its `Link` header, or else by its body.
import querystring from 'node:querystring'
import { type Fields, isObject } from '../../base/objects.js'
import { httpUrl } from './servers.js'

export interface PageResponse {
  /** Where it came from, after redirects. */
  url: URL
  link: string | null
  body: unknown
}

/** A list that goes on has either the address of its next page, or the words for what shows that there is one. */
export type NextPage = { url: URL; sign?: undefined } | { url?: undefined; sign: string }

/** Names are compared in lower case and without separators. */
export const plainNameOf = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '')

/** A parameter that says where in a list a page starts. */
export const POSITION =
  /page|cursor|offset|skip|marker|token$|after$|before$|^(since|start|startat|startindex|from|continue)$/
const COUNTER = /^(page(number|num|no|index|offset)?|offset|skip|start(at|index)?)$/
const WRAPPER = /^(meta|metadata|responsemetadata|links|paging|pagination|page|pageinfo)$/
const NEXT =
  /^(odata)?next(page|records)?(link|ur[il]|token|cursor|offset|marker)?$|^(continue|continuationtoken)$/
const HAS_MORE = /^has(more|next|nextpage)$/
const TOTAL = /^(total(count|results|items|elements|entries|records|size)?|count)$/

/** RFC 8288. Sentry always has a next link, and says `results="false"` on the last. */
function nextLinkOf(header: string): string | undefined {
  for (const [, target, rest] of header.matchAll(/<([^<>]*)>((?:"[^"]*"|[^<"])*)/g)) {
    const attributes = Array.from(
      rest!.matchAll(/;\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^;,\s]*))/g),
      ([, name, quoted, bare]) => [name!.toLowerCase(), (quoted ?? bare!).toLowerCase()] as const,
    )
    const { rel = '', results } = Object.fromEntries(attributes)
    if (rel.split(/\s+/).includes('next') && results !== 'false') return target
  }
  return undefined
}

function isSamePath(a: URL, b: URL): boolean {
  const [first, second] = [a, b].map(({ pathname }) =>
    querystring.unescape(pathname).toLowerCase().replace(/\/+$/, ''),
  )
  return first === second
}

/** The longest list near the top of a body. */
export function itemsOf(body: unknown, depth = 2): unknown[] | undefined {
  if (Array.isArray(body)) return body as unknown[]
  if (!isObject(body) || depth === 0) return undefined
  const lists = Object.values(body).flatMap((member) =>
    [itemsOf(member, depth - 1)].filter((list) => list !== undefined),
  )
  return lists.sort((a, b) => b.length - a.length)[0]
}

function withParameter(url: URL, name: string, value: unknown): URL {
  const next = new URL(url)
  // The other pairs keep their spelling, which `searchParams` would change.
  const others = url.search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !new URLSearchParams(pair).has(name))
  next.search = [...others, `${encodeURIComponent(name)}=${encodeURIComponent(String(value))}`].join('&')
  return next
}

function nextInBody(
  { url }: PageResponse,
  body: Fields,
  items: unknown[],
  queryNames: string[],
): NextPage | undefined {
  const wrappers = Object.entries(body).flatMap(([key, member]) =>
    WRAPPER.test(plainNameOf(key)) && isObject(member) ? [member] : [],
  )
  const fields = [body, ...wrappers].flatMap((holder) =>
    Object.entries(holder).map(([key, value]) => ({ key, name: plainNameOf(key), value })),
  )
  const positions = queryNames.filter(
    (name) => POSITION.test(plainNameOf(name)) && !/size$|^perpage$/.test(plainNameOf(name)),
  )
  const positionNamed = (...names: string[]): string | undefined =>
    positions.find((name) => names.includes(plainNameOf(name)))
  const hasMore = fields.find(({ name, value }) => HAS_MORE.test(name) && typeof value === 'boolean')
  if (hasMore?.value === false) return undefined

  let sign = hasMore?.key
  for (const { key, name, value: written } of fields) {
    const value = isObject(written) ? written.href : written
    if (!NEXT.test(name) || !value || (typeof value !== 'string' && typeof value !== 'number')) continue
    // A body is data, which anyone may have written, so its links may change only the query.
    const link =
      /^(https?:\/\/|[/?])/.test(String(value)) && !/token|cursor/.test(name)
        ? httpUrl(String(value), url)
        : undefined
    if (link && isSamePath(link, url)) return { url: link }
    const bare = name.replace(/^next/, '')
    const aliases = /^(token|cursor|)$/.test(bare)
      ? ['cursor', 'startcursor', 'pagetoken', 'paginationtoken']
      : []
    const parameter = link ? undefined : positionNamed(name, bare, ...aliases)
    if (parameter) return { url: withParameter(url, parameter, value) }
    if (positions.length > 0 || name !== 'next') sign ??= key
  }
  // As Stripe does it.
  const [after, last] = [positionNamed('startingafter', 'afterid', 'after'), items.at(-1)]
  if (hasMore && after && isObject(last) && typeof last.id === 'string')
    return { url: withParameter(url, after, last.id) }

  const counters = positions.filter((name) => COUNTER.test(plainNameOf(name)))
  const isFirst =
    counters.length > 0 && counters.every((name) => /^[01]?$/.test(url.searchParams.get(name) ?? ''))
  const total = fields.find(
    ({ name, value }) => TOTAL.test(name) && typeof value === 'number' && value > items.length,
  )
  sign ??= isFirst && items.length > 0 ? total?.key : undefined
  return sign === undefined ? undefined : { sign: `its field "${sign}"` }
}

/** Credentials stay on the API's `origin`. A server behind a proxy names another one, but the same path. */
function onOrigin(next: URL, { url }: PageResponse, origin: string): NextPage {
  if (next.origin === origin && !next.username && !next.password) return { url: next }
  if (url.origin === origin && isSamePath(next, url)) return { url: new URL(next.search || '?', url) }
  return { sign: 'a link to another origin, which is not followed' }
}

/** Undefined for a last page, and for a reply that is no page. `queryNames` are those of the operation's parameters. */
export function nextPageOf(answer: PageResponse, origin: string, queryNames: string[]): NextPage | undefined {
  const { url, link, body } = answer
  const target = link === null ? undefined : nextLinkOf(link)
  if (target !== undefined) {
    const next = httpUrl(target, url)
    return next ? onOrigin(next, answer, origin) : { sign: 'a link that is no web address' }
  }
  // A server that pages by the header has had the last word.
  if (/\brel="?(prev|first|last|next)/i.test(link ?? '') || !isObject(body)) return undefined
  const items = itemsOf(body)
  const next = items && nextInBody(answer, body, items, queryNames)
  return next?.url ? onOrigin(next.url, answer, origin) : next
}
