// A call's arguments as an HTTP request. They reach only the places that the document gives them.
import type { Fields } from '../../base/objects.js'
import { stringifyExactJson } from '../../tools/lenient/exact-json.js'
import { type Body, type BodyPlan, writeBody } from './body.js'
import { cookiesOf } from './credentials.js'
import { BadArgument } from './errors.js'
import { type Parameter, PATH_VARIABLE } from './parameters.js'
import { joinPairs, type Pair, pairsOf, percentEncode, textOfParameter, verbatim } from './styles.js'

export interface Route {
  method: string
  path: string
  parameters: Parameter[]
  body?: BodyPlan
  accept?: string
}

export interface HttpRequest {
  method: string
  url: URL
  headers: Headers
  body?: Body['content']
}

/** Also between escaped slashes, which some proxies decode before they route. */
const DOT_SEGMENT = /(^|%2F|%5C)\.\.?($|%2F|%5C|;|%3B)/

function valueOf(args: Fields, { key, isJson }: Pick<Parameter, 'key' | 'isJson'>): unknown {
  const value = Object.hasOwn(args, key) ? args[key] : undefined
  return isJson && value !== undefined ? stringifyExactJson(value) : (value ?? undefined)
}

/** An empty segment or one of dots would make it another operation's path. */
function fillPath(template: string, parameters: Parameter[], args: Fields): string {
  const fillSegment = (segment: string): string => {
    let key: string | undefined
    const filled = segment.replace(PATH_VARIABLE, (_, name: string) => {
      const parameter = parameters.find((other) => other.in === 'path' && other.name === name)!
      const text = textOfParameter(valueOf(args, parameter), parameter, percentEncode)
      key = parameter.key
      if (text === '') throw new BadArgument(`/${key} must not be empty, as it is part of the path`)
      return text
    })
    if (key && DOT_SEGMENT.test(filled))
      throw new BadArgument(`/${key} must not be or hold the path segment "." or ".."`)
    return filled
  }
  return template.replace(/(?:\{[^{}]+\}|[^/])+/g, fillSegment)
}

/** The pairs of one place. The keys of an exploded object must not pass for the host's or another parameter. */
function pairsIn(place: 'query' | 'cookie', { parameters }: Route, args: Fields, ofHost: string[]): Pair[] {
  const here = parameters.filter((parameter) => parameter.in === place)
  return here.flatMap((parameter) => {
    const value = valueOf(args, parameter)
    if (value === undefined || ofHost.includes(parameter.name)) return []
    const others = here.filter((other) => other !== parameter && valueOf(args, other) !== undefined)
    const taken = [...ofHost, ...others.map(({ name }) => name)].map(percentEncode)
    const pairs = pairsOf(value, parameter)
    const [clash] = pairs.find(([name]) => taken.includes(name)) ?? []
    if (clash)
      throw new BadArgument(`/${parameter.key} must not have the key "${clash}", which is set elsewhere`)
    return pairs
  })
}

function urlOf(route: Route, server: URL, args: Fields): URL {
  // Documents tell operations on one path apart by a query or a fragment in it.
  const [, path = '', fixedQuery = ''] = /^([^?#]*)(?:\?([^#]*))?/.exec(route.path)!
  const url = new URL(server)
  const filled = fillPath(path, route.parameters, args)
  url.pathname = `${server.pathname.replace(/\/+$/, '')}/${filled.replace(/^\//, '')}`
  const query = joinPairs(pairsIn('query', route, args, [...server.searchParams.keys()]), '&')
  url.search = [server.search.slice(1), fillPath(fixedQuery, route.parameters, args), query]
    .filter(Boolean)
    .join('&')
  return url
}

function headersOf(route: Route, args: Fields, ofHost: Headers): Headers {
  const headers = new Headers(ofHost)
  for (const parameter of route.parameters) {
    if (parameter.in !== 'header' || headers.has(parameter.name)) continue
    const value = valueOf(args, parameter)
    if (value === undefined) continue
    const text = textOfParameter(value, parameter, verbatim)
    if (/[^\t -~\xa0-\xff]/.test(text)) {
      throw new BadArgument(
        `/${parameter.key} is sent as a header, so it can hold only one line of Latin-1 text`,
      )
    }
    headers.set(parameter.name, text)
  }
  const cookies = joinPairs(
    pairsIn(
      'cookie',
      route,
      args,
      cookiesOf(ofHost).map(([name]) => name),
    ),
    '; ',
  )
  if (cookies) headers.set('cookie', [ofHost.get('cookie'), cookies].filter(Boolean).join('; '))
  if (route.accept && !headers.has('accept')) headers.set('accept', route.accept)
  return headers
}

export function isSetByHost({ name, in: place }: Parameter, headers: Headers, server?: URL): boolean {
  if (place === 'header') return headers.has(name)
  if (place === 'cookie') return cookiesOf(headers).some(([other]) => other === name)
  return place === 'query' && server !== undefined && server.searchParams.has(name)
}

export function buildRequest(route: Route, server: URL, args: Fields, ofHost: Headers): HttpRequest {
  for (const parameter of route.parameters) {
    const isGiven = Object.hasOwn(args, parameter.key) && args[parameter.key] !== undefined
    if (parameter.required && !isGiven && !isSetByHost(parameter, ofHost, server)) {
      throw new BadArgument(`/${parameter.key} is required`)
    }
  }
  const request = {
    method: route.method,
    url: urlOf(route, server, args),
    headers: headersOf(route, args, ofHost),
  }
  if (!route.body || args.body === undefined) return request
  const { content, type } = writeBody(args.body, route.body)
  // Only the body's writer knows its type, and a host's `Content-Type` for all requests would break a form.
  if (type) request.headers.set('content-type', type)
  else request.headers.delete('content-type')
  return { ...request, body: content }
}
