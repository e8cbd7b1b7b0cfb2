// A write never leaves without something that the program gave it. Whatever its request would drop is refused instead.
import { closest, distance } from 'fastest-levenshtein'
import { type Fields, isObject } from '../../base/objects.js'
import { describeValue } from '../../base/options.js'
import { unwrittenFieldOf } from './body.js'
import { BadArgument } from './errors.js'
import type { Parameter } from './parameters.js'
import { bodyTypeOf, givenValueOf, isSetByHost, type Route } from './request.js'
import { isEmpty, unwrittenPartOf } from './styles.js'

const MAX_LISTED = 20
const MAX_SHOWN_LENGTH = 40

export interface InputRules {
  id: string
  isRead: boolean
  /** The keys of the parameters that the program gives. The others are the host's. */
  askedKeys: string[]
  /** A parameter that the document may require, and that cannot be read. */
  unreadableParameter?: string
}

function listed(items: string[]): string {
  return items.length > MAX_LISTED ? `${items.slice(0, MAX_LISTED).join(', ')}, …` : items.join(', ')
}

const keyText = (key: string): string => (/^[A-Za-z_$][\w$]*$/.test(key) ? key : describeValue(key))
const literal = (members: string[]): string => `{ ${listed(members)} }`

function memberText([key, value]: [string, unknown]): string {
  const text = typeof value === 'object' && value !== null ? '' : describeValue(value)
  return `${keyText(key)}: ${text && text.length <= MAX_SHOWN_LENGTH ? text : '…'}`
}

function describeInput({ askedKeys, bodyTypes }: Route & InputRules): string {
  const fields = [...(bodyTypes.find((type) => type.fields.size > 0)?.fields ?? [])].map(keyText)
  const body = bodyTypes.length === 0 ? '' : fields.length > 0 ? `body: ${literal(fields)}` : 'body'
  const members = [listed(askedKeys.map(keyText)), body].filter(Boolean)
  return members.length > 0 ? `It takes { ${members.join(', ')} }` : 'It takes no input'
}

/** The input that the program seems to mean, or else the keys that there are. */
function adviceOn(strays: string[], args: Fields, route: Route & InputRules): string {
  const { askedKeys, bodyTypes } = route
  const isField = (key: string): boolean => bodyTypes.some(({ fields }) => fields.has(key))
  const keys = bodyTypes.length > 0 ? [...askedKeys, 'body'] : askedKeys
  const stray = strays[0]!.slice(0, MAX_SHOWN_LENGTH)
  const nearest = keys.length > 0 && !isField(stray) ? closest(stray, keys) : undefined
  if (
    nearest !== undefined &&
    distance(stray.toLowerCase(), nearest.toLowerCase()) <= Math.min(2, nearest.length / 3)
  )
    return `Did you mean ${keyText(nearest)}?`
  const isOpen = bodyTypes.some(
    ({ kind, fields }) => fields.size === 0 && kind !== 'text' && kind !== 'binary',
  )
  if (!strays.every(isField) && !isOpen) return describeInput(route)
  const entries = Object.entries(args).filter(([key]) => key !== 'body')
  const body = [
    ...Object.entries(isObject(args.body) ? args.body : {}),
    ...entries.filter(([key]) => strays.includes(key)),
  ]
  const kept = entries.filter(([key]) => !strays.includes(key)).map(memberText)
  return `The fields of its body go in body: { ${[...kept, `body: ${literal(body.map(memberText))}`].join(', ')} }`
}

function refuseStrays(route: Route & InputRules, args: Fields, ofHost?: Headers): void {
  const { askedKeys, parameters, bodyTypes } = route
  const given = Object.keys(args).filter((key) => args[key] !== undefined)
  const taken = parameters.find(
    (parameter) =>
      given.includes(parameter.key) &&
      (!askedKeys.includes(parameter.key) || (ofHost && isSetByHost(parameter, ofHost))),
  )
  if (taken)
    throw new BadArgument(`/${taken.key} is set by the host, so yours would not be sent. Leave it out`)
  const strays = given.filter((key) => !askedKeys.includes(key) && (key !== 'body' || bodyTypes.length === 0))
  if (strays.length === 0) return
  const places = listed(strays.map((key) => `/${key.slice(0, MAX_SHOWN_LENGTH)}`))
  throw new BadArgument(`${places} would not be sent, so nothing was. ${adviceOn(strays, args, route)}`)
}

/** A server reads a filter that it was not given as "all", and an empty one perhaps too. */
function unwrittenPartOfParameter(parameter: Parameter, value: unknown, method: string): string | undefined {
  const { media, in: place } = parameter
  if (value === undefined || media?.kind === 'json') return undefined
  if (value === null) return parameter.preset === undefined ? '' : undefined
  if (isEmpty(value) && (method === 'DELETE' || place === 'querystring')) return ''
  if (place === 'querystring') return unwrittenFieldOf(value, media ?? { kind: 'form', encoding: {} })
  return unwrittenPartOf(
    value,
    place === 'query' || place === 'cookie' ? parameter : { ...parameter, explode: false },
  )
}

/**
 * Throws a `BadArgument` for a write, and for a read that would lose a required parameter. Gives the warnings for any
 * other read. `ofHost` are the host's headers for this call, once they are known.
 */
export function refuseOmissions(route: Route & InputRules, args: unknown, ofHost?: Headers): string[] {
  const { isRead, method, parameters, unreadableParameter } = route
  if (!isObject(args)) throw new BadArgument(`the input must be an object, got ${describeValue(args)}`)
  if (!isRead && unreadableParameter)
    throw new BadArgument(
      `it cannot be called, as its document has a parameter that cannot be read: ${unreadableParameter}`,
    )
  if (!isRead) refuseStrays(route, args, ofHost)
  if (route.requiresBody && args.body === undefined)
    throw new BadArgument(`/body is required. ${describeInput(route)}`)
  const warnings: string[] = []
  for (const parameter of parameters) {
    const value = givenValueOf(args, parameter.key)
    const part = unwrittenPartOfParameter(parameter, value, method)
    if (part === undefined) continue
    const problem = `/${parameter.key}${part} is null or empty, which a ${parameter.in} parameter cannot express`
    if (parameter.required && part === '')
      throw new BadArgument(`${problem}, and it is required. Skip the call if there is nothing to send`)
    if (!isRead)
      throw new BadArgument(
        `${problem}. Skip the call if there is nothing to send, or leave it out to send the request without it`,
      )
    if (value !== null) warnings.push(`${problem}, so the request went without it`)
  }
  const bodyType = bodyTypeOf(route, args)
  const field = bodyType && unwrittenFieldOf(args.body, bodyType)
  if (field !== undefined && !isRead)
    throw new BadArgument(
      `/body${field} is null or empty, which a form cannot express. Leave it out, or give '' if the API takes that for "none"`,
    )
  return warnings
}
