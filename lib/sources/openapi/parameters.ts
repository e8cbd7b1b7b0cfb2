// An operation's parameters, and the names by which a program gives them.
import type { Fields } from '../../base/objects.js'
import { describeValue } from '../../base/options.js'
import { listOf } from '../../base/schema-document.js'
import { firstFree } from '../../base/tool-names.js'
import { textOf } from './document.js'
import { mediaOf } from './media.js'

/** In the order of their claim on a name. */
const PLACES = ['path', 'query', 'header', 'cookie'] as const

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
  /** Its value is sent as JSON text. */
  isJson: boolean
}

export interface DeclaredParameter extends Parameter {
  schema: unknown
  description?: string
  deprecated: boolean
}

export const PATH_VARIABLE = /\{([^{}]+)\}/g
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/
/** OpenAPI has the first three ignored. The others would steer the connection or the route. */
const RESERVED_HEADERS =
  /^(accept|content-type|authorization|cookie|host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|te|proxy-.*)$/i

export function encodingOf(name: string, { style, explode, allowReserved }: Fields): Encoding {
  return {
    name,
    style: textOf(style),
    explode: typeof explode === 'boolean' ? explode : undefined,
    allowReserved: allowReserved === true,
  }
}

/** Those that have no name or no place that is known. The host is told of them. */
export function brokenParametersOf(definition: Fields): string[] {
  return (listOf(definition.parameters) as Fields[])
    .filter(({ name, in: place }) => !textOf(name) || !PLACES.includes(place as Parameter['in']))
    .map(({ name, in: place }) => `${describeValue(name)} in ${describeValue(place)}`)
}

function canBeSent({ name, in: place }: Fields, variables: string[]): boolean {
  if (typeof name !== 'string' || name === '') return false
  if (place === 'path') return variables.includes(name)
  if (place === 'header') return HEADER_NAME.test(name) && !RESERVED_HEADERS.test(name)
  return true
}

/** A name that is taken, by another parameter or by `body`, gets its place in front: `query_id`. */
export function parametersOf(definition: Fields, path: string): DeclaredParameter[] {
  const variables = [...new Set(Array.from(path.matchAll(PATH_VARIABLE), ([, name]) => name!))]
  const declared = (listOf(definition.parameters) as Fields[]).filter((source) =>
    canBeSent(source, variables),
  )
  for (const name of variables) {
    if (declared.some((source) => source.in === 'path' && source.name === name)) continue
    declared.push({ name, in: 'path', schema: { type: ['string', 'integer'] } })
  }
  const sources = PLACES.flatMap((place) => declared.filter((source) => source.in === place))
  const claimed = new Set(definition.requestBody ? ['body'] : [])
  const taken = new Set([...claimed, ...sources.map((source) => source.name as string)])
  return sources.map((source) => {
    const name = source.name as string
    const place = source.in as Parameter['in']
    const key = claimed.has(name) ? firstFree(`${place}_${name}`, taken) : name
    claimed.add(name)
    const [media] = mediaOf(source.content)
    const { style, explode, allowReserved } = encodingOf(name, source)
    return {
      name,
      style,
      explode,
      allowReserved,
      in: place,
      key,
      required: place === 'path' || source.required === true,
      isJson: media?.kind === 'json',
      schema: media?.schema ?? source.schema,
      description: textOf(source.description),
      deprecated: source.deprecated === true,
    }
  })
}
