// A call's arguments as an HTTP request. They reach only the places that the document gives them.
import { type Fields, isObject } from '../../base/objects.js'
import { stringifyExactJson } from '../../tools/lenient/exact-json.js'
import { type Body, formText, writeBody } from './body.js'
import { type BodyType, chooseBodyType } from './body-types.js'
import { cookiesOf } from './credentials.js'
import { BadArgument } from './errors.js'
import { isHeader, type Parameter } from './parameters.js'
import { fillPath, type Neighbour } from './paths.js'
import {
  joinPairs,
  type Pair,
  pairsOf,
  percentEncode,
  scalarText,
  textOfParameter,
  verbatim,
} from './styles.js'

export interface Route {
  method: string
  path: string
  neighbours: Neighbour[]
  parameters: Parameter[]
  /** Empty if it takes no body. */
  bodyTypes: BodyType[]
  requiresBody: boolean
  accept?: string
}

export interface HttpRequest {
  method: string
  url: URL
  headers: Headers
  body?: Body['content']
}

export function givenValueOf(args: Fields, key: string): unknown {
  return Object.hasOwn(args, key) ? args[key] : undefined
}

/** Undefined for a parameter that is not sent. */
function valueOf(args: Fields, { key, media, preset }: Parameter): unknown {
  const value = givenValueOf(args, key)
  if (media?.kind !== 'json') return value ?? preset
  const meant = value === undefined ? preset : value
  return meant === undefined ? undefined : stringifyExactJson(meant)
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

/** OpenAPI 3.2 lets one parameter be the whole query. */
function wholeQueryOf({ parameters }: Route, args: Fields, ofHost: string[]): string {
  const parameter = parameters.find((other) => other.in === 'querystring')
  const value = parameter && valueOf(args, parameter)
  if (!parameter || value === undefined) return ''
  const isForm = parameter.media?.kind !== 'json' && (isObject(value) || parameter.media?.kind === 'form')
  const text = isForm ? formText(value, parameter.media?.encoding ?? {}) : percentEncode(scalarText(value))
  const clash = ofHost.find((name) => new URLSearchParams(text).has(name))
  if (clash)
    throw new BadArgument(`/${parameter.key} must not have the key "${clash}", which is set elsewhere`)
  return text
}

function urlOf(route: Route, server: URL, args: Fields): URL {
  // Documents tell operations on one path apart by a query or a fragment in it.
  const [, path = '', fixedQuery = ''] = /^([^?#]*)(?:\?([^#]*))?/.exec(route.path)!
  const url = new URL(server)
  const values = new Map(route.parameters.map((parameter) => [parameter, valueOf(args, parameter)]))
  const filled = fillPath(path, values, route.neighbours)
  url.pathname = `${server.pathname.replace(/\/+$/, '')}/${filled.replace(/^\//, '')}`
  const ofHost = [...server.searchParams.keys()]
  const query = joinPairs(pairsIn('query', route, args, ofHost), '&')
  url.search = [
    server.search.slice(1),
    fillPath(fixedQuery, values),
    query,
    wholeQueryOf(route, args, ofHost),
  ]
    .filter(Boolean)
    .join('&')
  return url
}

function headersOf(route: Route, args: Fields, ofHost: Headers): Headers {
  const headers = new Headers(ofHost)
  for (const parameter of route.parameters) {
    if (parameter.in !== 'header' || isSetByHost(parameter, ofHost)) continue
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
  // A host's `Content-Type` for all requests would break a form, so that of the body comes first.
  if (place === 'header') return headers.has(name) && name.toLowerCase() !== 'content-type'
  if (place === 'cookie') return cookiesOf(headers).some(([other]) => other === name)
  return place === 'query' && server !== undefined && server.searchParams.has(name)
}

/** Undefined if the call has no body. */
export function bodyTypeOf({ parameters, bodyTypes }: Route, args: Fields): BodyType | undefined {
  if (bodyTypes.length === 0 || args.body === undefined) return undefined
  const choice = parameters.find((parameter) => isHeader(parameter, 'content-type'))
  return chooseBodyType(bodyTypes, args.body, choice && valueOf(args, choice))
}

export async function buildRequest(
  route: Route,
  server: URL,
  args: Fields,
  ofHost: Headers,
): Promise<HttpRequest> {
  for (const parameter of route.parameters) {
    if (
      parameter.required &&
      valueOf(args, parameter) === undefined &&
      !isSetByHost(parameter, ofHost, server)
    )
      throw new BadArgument(`/${parameter.key} is required`)
  }
  const request = {
    method: route.method,
    url: urlOf(route, server, args),
    headers: headersOf(route, args, ofHost),
  }
  const bodyType = bodyTypeOf(route, args)
  if (!bodyType) return request
  const { content, type } = await writeBody(args.body, bodyType)
  request.headers.set('content-type', type)
  return { ...request, body: content }
}
