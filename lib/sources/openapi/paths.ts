// An operation's path: its variables, and filling them in without reaching another operation.
import type { Fields } from '../../base/objects.js'
import { listOf } from '../../base/schema-document.js'
import { type ApiDocument, fieldsOf, textOf } from './document.js'
import { BadArgument } from './errors.js'
import type { Parameter } from './parameters.js'
import { percentEncode, textOfParameter } from './styles.js'

export const PATH_VARIABLE = /\{([^{}]+)\}/g
/** `{+name}`, `{*name}`, `{name*}`, `{name+}`, `{name=shops/*}` and `{name:.*}`, as various routers write them. */
const DECORATED = /^([+*]*)(.+?)([+*]|[=:].*)?$/
const SPANNING_SUFFIX = /^[+*]$|^=.*(\/|\*\*)|^:(path|.*\.[+*])/
/** Also between escaped slashes, which some proxies decode before they route. */
const DOT_SEGMENT = /(^|\/|%2F|%5C)\.\.?($|\/|%2F|%5C|;|%3B)/

export interface PathTemplate {
  /** Each variable is a plain `{name}`. */
  text: string
  /** By name: whether the value may span segments, as the resource name `shops/7/orders/12` does. */
  variables: Map<string, boolean>
}

/** Another operation, whose path a value with slashes could spell. */
export interface Neighbour {
  id: string
  pattern: RegExp
}

/** Generators that drop the `+` of Google's `/v1/{+name}` leave these traces of it. */
function holdsResourceName(parameter: Fields, before: string, document: ApiDocument): boolean {
  const { name, description, schema, allowReserved } = parameter
  if ([allowReserved, parameter['x-multi-segment'], parameter['x-ms-skip-url-encoding']].includes(true))
    return true
  if (document.partsOf(schema).some(({ pattern }) => /^\^?\w+\\?\//.test(textOf(pattern) ?? ''))) return true
  const signs = [
    /\.googleapis\.com\b/.test(
      textOf(fieldsOf(listOf(document.root.servers)[0]).url ?? document.root.host) ?? '',
    ),
    /^(name|parent|resource)$/.test(String(name)),
    /\/v\d\w*\/$/.test(before),
    /(?<![\w/.])[a-z]\w+s\/[{*[<]/.test(textOf(description) ?? ''),
  ]
  return signs.filter(Boolean).length > 1
}

export function templateOf(path: string, parameters: Fields[], document: ApiDocument): PathTemplate {
  const declared = new Map(
    parameters.filter((source) => source.in === 'path').map((source) => [source.name, source]),
  )
  const variables = new Map<string, boolean>()
  const text = path
    .replace(/\{[?&][^{}]*\}/g, '')
    .replace(/(?<=\/):(\w+)/g, (written, name: string) => (declared.has(name) ? `{${name}}` : written))
    .replace(PATH_VARIABLE, (_, written: string, at: number, whole: string) => {
      const [, prefix, bare = written, suffix = ''] = DECORATED.exec(written) ?? []
      const name = declared.has(written) ? written : bare
      const parameter = declared.get(name) ?? { name }
      const spans = Boolean(prefix) || SPANNING_SUFFIX.test(suffix)
      variables.set(name, spans || holdsResourceName(parameter, whole.slice(0, at), document))
      return `{${name}}`
    })
  return { text, variables }
}

const withoutNames = (path: string): string => path.replace(PATH_VARIABLE, '{}')
const fixedLengthOf = (path: string): number => path.replace(/\{\}|\//g, '').length

/** Of `others`, which have the same method, those that branch off where a spanning variable starts, and say more. */
export function neighboursOf(
  { text, variables }: PathTemplate,
  others: () => { id: string; path: string }[],
): Neighbour[] {
  const [spanning] = [...variables].find(([, spans]) => spans) ?? []
  if (spanning === undefined) return []
  const stem = withoutNames(text.slice(0, text.indexOf(`{${spanning}}`)))
  const ownLength = fixedLengthOf(withoutNames(text))
  const sourceOf = (path: string): string =>
    path.replace(/[\\^$.*+?()[\]|]/g, '\\$&').replaceAll('{}', '[^/]+')
  return others().flatMap(({ id, path: written }) => {
    const path = withoutNames(written)
    if (!path.startsWith(stem) || fixedLengthOf(path) <= ownLength) return []
    const rest = sourceOf(path.slice(stem.length)).replace(/^\[\^\/\]/, '.')
    return { id, pattern: new RegExp(`^${sourceOf(stem)}${rest}$`) }
  })
}

function spanningText(value: string, { key }: Parameter): string {
  // Azure's ids start with the slash that the path already has.
  const segments = value.replace(/^\//, '').split('/')
  if (segments.includes(''))
    throw new BadArgument(`/${key} must not have an empty segment, as it is part of the path`)
  return segments.map(percentEncode).join('/')
}

/** An empty segment or one of dots would make it another operation's path, and so may a value with slashes. */
export function fillPath(
  template: string,
  values: Map<Parameter, unknown>,
  neighbours: Neighbour[] = [],
): string {
  let keyWithSlashes: string | undefined
  const fillSegment = (segment: string): string => {
    let key: string | undefined
    const filled = segment.replace(PATH_VARIABLE, (_, name: string) => {
      const [parameter, value] = [...values].find(([other]) => other.in === 'path' && other.name === name)!
      key = parameter.key
      const spans = parameter.spansSegments && typeof value === 'string' && value.includes('/')
      if (spans) keyWithSlashes = key
      const text = spans ? spanningText(value, parameter) : textOfParameter(value, parameter, percentEncode)
      if (text === '') throw new BadArgument(`/${key} must not be empty, as it is part of the path`)
      return text
    })
    if (key && DOT_SEGMENT.test(filled))
      throw new BadArgument(`/${key} must not be or hold the path segment "." or ".."`)
    return filled
  }
  const path = template.replace(/(?:\{[^{}]+\}|[^/])+/g, fillSegment)
  const reached = keyWithSlashes && neighbours.find(({ pattern }) => pattern.test(path))
  if (reached)
    throw new BadArgument(`/${keyWithSlashes} would make this the path of another operation, ${reached.id}`)
  return path
}
