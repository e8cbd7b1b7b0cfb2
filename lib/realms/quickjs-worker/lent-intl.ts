// Lends the worker's `Intl` and locale methods to a guest. Only their own members can be reached, and only copies cross.
import { type Answer, fromWire, type IntlOutline, type Subject } from '../guest/intl-wire.js'
import { inRegion } from './region.js'

type Members = Record<string, unknown>
type IntlClass = (new (...args: unknown[]) => Members) & Members & { prototype: object }

/** Their memory is the worker's, which the run's limit does not count. */
const MAX_INSTANCES = 64
const MAX_SUBJECT_LENGTH = 10_000
const MAX_ARGUMENTS_LENGTH = 1_000_000
const LOCALE_METHOD = /^(?:toLocale(?:Date|Time)?String|toLocale(?:Lower|Upper)Case|localeCompare)$/
const STATIC_METHOD = /^(?:supportedLocalesOf|getCanonicalLocales|supportedValuesOf)$/

const classes = Intl as unknown as Record<string, IntlClass>
const instances = new Map<string, { instance: Members; members: string[] }>()
let knownOutline: IntlOutline | undefined

function outlineOf(kind: string): IntlOutline[string] {
  const members = Object.entries(Object.getOwnPropertyDescriptors(classes[kind]!.prototype))
  return {
    methods: members.flatMap(([name, { get }]) => (get || name === 'constructor' ? [] : name)),
    getters: members.flatMap(([name, { get }]) => (get ? name : [])),
    hasLocales: 'supportedLocalesOf' in classes[kind]!,
  }
}

function outline(): IntlOutline {
  return (knownOutline ??= Object.fromEntries(
    Object.getOwnPropertyNames(Intl).flatMap((kind) =>
      /^[A-Z]/.test(kind) ? [[kind, outlineOf(kind)]] : [],
    ),
  ))
}

function refuse(): never {
  throw new TypeError('That is no part of Intl')
}

const classOf = (kind: string): IntlClass => (Object.hasOwn(outline(), kind) ? classes[kind]! : refuse())

function use(owner: unknown, member: string, args: unknown[]): unknown {
  const found = (owner as Members)[member]
  return typeof found === 'function' ? Reflect.apply(found, owner, args) : found
}

function useLocaleMethod(member: string, [owner, ...args]: unknown[]): unknown {
  const other = member === 'localeCompare' ? args.splice(0, 1) : []
  return use(owner, member, [...other, ...inRegion(args, owner instanceof Date)])
}

/** They were made with another run's defaults. */
export const forgetIntlInstances = (): void => instances.clear()

function evaluate(subjectJson: string, member: string, args: unknown[]): unknown {
  let known = instances.get(subjectJson)
  if (!known) {
    const subject = JSON.parse(subjectJson) as Subject
    if (subject[0] === 'outline') return outline()
    if (subject[0] === 'value') return LOCALE_METHOD.test(member) ? useLocaleMethod(member, args) : refuse()
    if (subject[0] === 'static')
      return STATIC_METHOD.test(member)
        ? use(subject[1] ? classOf(subject[1]) : Intl, member, args)
        : refuse()
    const [, kind, made] = subject
    const given = fromWire(made) as unknown[]
    const instance = new (classOf(kind))(
      ...(kind === 'Locale' ? given : inRegion(given, kind === 'DateTimeFormat')),
    )
    const { methods, getters } = outline()[kind]!
    if (instances.size >= MAX_INSTANCES) instances.clear()
    instances.set(subjectJson, (known = { instance, members: [...methods, ...getters] }))
  }
  if (member === '') return undefined
  const value = known.members.includes(member) ? use(known.instance, member, args) : refuse()
  // Each segment holds the whole text, which the guest has already.
  return member === 'segment' ? Array.from(value as Intl.Segments, (each) => ({ ...each, input: 0 })) : value
}

/** See `GuestPort.askIntl`. */
export function askIntl(subject: string, member: string, args: string): string {
  let answer: Answer
  try {
    if (subject.length > MAX_SUBJECT_LENGTH || args.length > MAX_ARGUMENTS_LENGTH)
      throw new RangeError(`On this engine Intl takes at most ${MAX_ARGUMENTS_LENGTH} characters at a time`)
    const value = evaluate(subject, member, fromWire(JSON.parse(args)) as unknown[])
    answer = value instanceof Intl.Locale ? { value: value.toString(), isLocale: true } : { value }
  } catch (thrown) {
    const { name, message } = thrown as Error
    answer = { error: { name, message } }
  }
  return JSON.stringify(answer)
}
