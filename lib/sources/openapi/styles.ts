// A value as text, by a parameter's `style` and `explode`. Only the style's own separators are left unescaped.
import { isObject } from '../../base/objects.js'
import { stringifyExactJson } from '../../tools/lenient/exact-json.js'
import { BadArgument } from './errors.js'
import type { Encoding } from './parameters.js'

export type Escape = (text: string) => string
export type Pair = [name: string, value: string]

const DELIMITERS = new Map([
  ['spaceDelimited', ' '],
  ['pipeDelimited', '|'],
  ['tabDelimited', '\t'],
])

export const verbatim: Escape = (text) => text

export function percentEncode(text: string): string {
  try {
    return encodeURIComponent(text)
  } catch {
    throw new BadArgument('an argument has half of a surrogate pair, which no URL can hold')
  }
}

/** For `allowReserved`. `&`, `#`, `+`, `=` and `;` would end or change the value, and stay escaped. */
function keepingReserved(text: string): string {
  return percentEncode(text).replace(/%(3A|2F|3F|40|24|2C|5B|5D)/g, decodeURIComponent)
}

/** OpenAPI 3.2's `cookie` style escapes nothing, so what would end the value cannot be sent. */
function cookieText(text: string): string {
  if (/[^ -:<-~]/.test(text)) throw new BadArgument('this cookie can hold only ASCII text without ";"')
  return text
}

/** No style says how to write a list or an object inside another. */
export function scalarText(value: unknown): string {
  if (value === null || value === undefined) return ''
  return typeof value === 'object' ? stringifyExactJson(value) : String(value as string)
}

function membersOf(value: object): [string, unknown][] {
  return Object.entries(value).filter(([, member]) => member !== null && member !== undefined)
}

/** The items of a list, or the keys and values of an object in turn. */
function joined(value: unknown, { name, style = '' }: Encoding, escape: Escape): string {
  const items = (Array.isArray(value) ? value : isObject(value) ? membersOf(value).flat() : [value]).map(
    scalarText,
  )
  const delimiter = DELIMITERS.get(style)
  if (delimiter === undefined) return items.map(escape).join(',')
  // These delimiters are escaped themselves, so the server would see two items.
  if (typeof value === 'object' && items.some((item) => item.includes(delimiter))) {
    throw new BadArgument(
      `no item of ${name} can hold ${JSON.stringify(delimiter)}, which separates the items`,
    )
  }
  return escape(items.join(delimiter))
}

function exploded(value: unknown, name: string, escapeName: Escape, escape: Escape): Pair[] {
  const members = isObject(value) ? membersOf(value) : [value].flat().map((item) => [name, item] as const)
  return members.map(([key, member]) => [escapeName(key), escape(scalarText(member))])
}

/** `filter[size][min]=1` and `tags[]=a`, as Rails, PHP, qs and Stripe read them. */
function bracketed(value: unknown, name: string): [string, unknown][] {
  if (typeof value !== 'object' || value === null) return [[name, value]]
  const isFlatList = Array.isArray(value) && value.every((item) => typeof item !== 'object')
  return Object.entries(value).flatMap(([key, member]) => {
    if (/[[\]]/.test(key)) throw new BadArgument(`no key of ${name} can hold a square bracket`)
    if (member === undefined) return []
    return bracketed(member, `${name.replace(/\[\]$/, '')}[${isFlatList ? '' : key}]`)
  })
}

/** For a query, a form or cookies. */
export function pairsOf(value: unknown, encoding: Encoding, escapeName = percentEncode): Pair[] {
  const { name, style = 'form', explode = !DELIMITERS.has(style) } = encoding
  const keepsReserved = encoding.allowReserved && escapeName === percentEncode
  const escape = style === 'cookie' ? cookieText : keepsReserved ? keepingReserved : escapeName
  if (style === 'deepObject') {
    return bracketed(value, name).map(([key, member]) => [escapeName(key), escape(scalarText(member))])
  }
  return explode
    ? exploded(value, name, escapeName, escape)
    : [[escapeName(name), joined(value, encoding, escape)]]
}

export function isEmpty(value: unknown): boolean {
  return (
    typeof value === 'object' && value !== null && Object.values(value).every((part) => part === undefined)
  )
}

/** The pointer, within `value`, to the first part of which its pairs would show no trace. */
export function unwrittenPartOf(value: unknown, encoding: Encoding): string | undefined {
  const { style = 'form', explode = !DELIMITERS.has(style) } = encoding
  if (isEmpty(value)) return explode || style === 'deepObject' ? '' : undefined
  if (typeof value !== 'object' || value === null) return undefined
  for (const [key, member] of Object.entries(value)) {
    const inner = style === 'deepObject' ? unwrittenPartOf(member, encoding) : undefined
    if (inner !== undefined) return `/${key}${inner}`
    if (member === null && style !== 'deepObject' && isObject(value)) return `/${key}`
  }
  return undefined
}

export function joinPairs(pairs: Pair[], separator: string): string {
  return pairs.map((pair) => pair.join('=')).join(separator)
}

/** For a path or a header. */
export function textOfParameter(value: unknown, encoding: Encoding, escape: Escape): string {
  const { name, style, explode = false } = encoding
  if (style === 'matrix') {
    const pairs = pairsOf(value, { name, explode }, escape)
    return pairs.map(([key, text]) => (text === '' ? `;${key}` : `;${key}=${text}`)).join('')
  }
  const [start, separator] = style === 'label' ? ['.', '.'] : ['', ',']
  if (!explode) return start + joined(value, encoding, escape)
  const pairs = exploded(value, name, escape, escape)
  return (
    start + (isObject(value) ? joinPairs(pairs, separator) : pairs.map(([, text]) => text).join(separator))
  )
}
