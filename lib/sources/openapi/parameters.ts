// An operation's parameters, and the names by which a program gives them.
import type { Fields } from '../../base/objects.js'
import { describeValue } from '../../base/options.js'
import { listOf } from '../../base/schema-document.js'
import { firstFree } from '../../base/tool-names.js'
import { HEADER_NAME } from '../http/header-name.js'
import { type ApiDocument, textOf } from './document.js'
import { type Media, mediaOf } from './media.js'
import type { PathTemplate } from './paths.js'

/** In the order of their claim on a name. A `querystring` is the whole query. */
const PLACES = ['path', 'query', 'querystring', 'header', 'cookie'] as const

export interface Encoding {
  name: string
  style?: string
  explode?: boolean
  allowReserved?: boolean
}

export interface Parameter extends Encoding {
  in: (typeof PLACES)[number]
  /** In the tool's input. */
  key: string
  required: boolean
  /** Is sent where the program gives nothing. */
  preset?: unknown
  /** How its value is written, where that is not by a style. */
  media?: Pick<Media, 'kind' | 'encoding'>
  /** In a path, its slashes stay. */
  spansSegments?: boolean
}

export interface DeclaredParameter extends Parameter {
  schema: unknown
  description?: string
  deprecated: boolean
}

/** They are the host's, or would steer the connection or the route. */
const RESERVED_HEADERS =
  /^(authorization|cookie|host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|te|proxy-.*)$/i

export function encodingOf(name: string, { style, explode, allowReserved }: Fields): Encoding {
  return {
    name,
    style: textOf(style),
    explode: typeof explode === 'boolean' ? explode : undefined,
    allowReserved: allowReserved === true,
  }
}

/** `name` is in lower case. */
export function isHeader(parameter: { name?: unknown; in?: unknown }, name: string): boolean {
  return parameter.in === 'header' && textOf(parameter.name)?.toLowerCase() === name
}

/** It has no name or no place that is known, or is a reference that leads nowhere. */
export function isBroken({ name, in: place }: Fields): boolean {
  if (place === 'header') return typeof name !== 'string' || !HEADER_NAME.test(name)
  return !textOf(name) || !PLACES.includes(place as Parameter['in'])
}

export function describeParameter({ name, in: place, $ref }: Fields): string {
  return textOf($ref) ?? `${describeValue(name)} in ${describeValue(place)}`
}

function canBeSent(source: Fields, { variables }: PathTemplate): boolean {
  if (isBroken(source)) return false
  if (source.in === 'path') return variables.has(source.name as string)
  return source.in !== 'header' || !RESERVED_HEADERS.test(source.name as string)
}

/** As Azure's `api-version` and `Notion-Version` do. A plain `version` may be that of a record. */
function picksVersion({ name, in: place }: Fields): boolean {
  return (place === 'header' ? /-version$|api.?version$/i : /api.?version$/i).test(name as string)
}

/**
 * The one value that a required parameter can have. Its default will do for a read, or where it picks a version: a
 * write does not guess at anything else.
 */
function presetOf(source: Fields, schema: unknown, isRead: boolean, document: ApiDocument): unknown {
  const isAccept = isHeader(source, 'accept')
  if (source.required !== true && source.in !== 'path' && !isAccept) return undefined
  const parts = document.partsOf(schema, ['allOf'])
  const lists = parts.map((part) => ('const' in part ? [part.const] : listOf(part.enum)))
  const only = lists.find((list) => list.length === 1)?.[0]
  const takesDefault = (isRead && source.in !== 'path') || isAccept || picksVersion(source)
  const value = only ?? (takesDefault ? parts.find((part) => 'default' in part)?.default : undefined)
  return value === null || value === '' ? undefined : value
}

export interface ParameterSetting {
  template: PathTemplate
  hasBody: boolean
  isRead: boolean
}

/** A name that is taken, by another parameter or by `body`, gets its place in front: `query_id`. */
export function parametersOf(
  all: Fields[],
  { template, hasBody, isRead }: ParameterSetting,
  document: ApiDocument,
): DeclaredParameter[] {
  const declared = all.filter((source) => canBeSent(source, template))
  for (const name of template.variables.keys()) {
    if (declared.some((source) => source.in === 'path' && source.name === name)) continue
    declared.push({ name, in: 'path', schema: { type: ['string', 'integer'] } })
  }
  const sources = PLACES.flatMap((place) => declared.filter((source) => source.in === place))
  const claimed = new Set(hasBody ? ['body'] : [])
  const taken = new Set([...claimed, ...sources.map((source) => source.name as string)])
  return sources.map((source) => {
    const name = source.name as string
    const place = source.in as Parameter['in']
    const key = claimed.has(name) ? firstFree(`${place}_${name}`, taken) : name
    claimed.add(name)
    const [media] = mediaOf(source.content, document)
    const schema = media?.schema ?? source.schema
    const { style, explode, allowReserved } = encodingOf(name, source)
    // The body's and the reply's own types stand in for these two.
    const isContentType = isHeader(source, 'content-type')
    const isImplied = isContentType || isHeader(source, 'accept')
    const preset = isContentType ? undefined : presetOf(source, schema, isRead, document)
    return {
      name,
      style,
      explode,
      allowReserved,
      in: place,
      key,
      required: (place === 'path' || source.required === true) && preset === undefined && !isImplied,
      preset,
      media: media && { kind: media.kind, encoding: media.encoding },
      spansSegments: place === 'path' && template.variables.get(name),
      schema,
      description: textOf(source.description),
      deprecated: source.deprecated === true,
    }
  })
}
