// `Intl` and the locale methods for an engine without them. Each answer is that of the engine which hosts it.
import { tagOf } from '../../../values/kinds.js'
import { type Answer, type IntlOutline, type Subject, toWire } from '../intl-wire.js'
import type { GlobalsModule, Kit } from '../kit.js'

type Method = (this: unknown, ...args: unknown[]) => unknown
type Segment = Intl.SegmentData

const DURATION_UNITS = 'years months weeks days hours minutes seconds milliseconds microseconds nanoseconds'
const DATE_OPTIONS =
  'localeMatcher calendar numberingSystem hour12 hourCycle timeZone weekday era year month day dayPeriod hour minute ' +
  'second fractionalSecondDigits timeZoneName formatMatcher dateStyle timeStyle'
/** These work without `new`, as they did before classes. */
const CALLABLE = ['Collator', 'DateTimeFormat', 'NumberFormat']
/** The getters that give a function bound to its instance. */
const BOUND = ['format', 'compare']

function define(owner: object, name: PropertyKey, value: unknown): void {
  Object.defineProperty(owner, name, { value, writable: true, configurable: true })
}

const primitiveOf = (value: unknown): unknown =>
  typeof value === 'object' && value !== null ? +value : value
const textOf = (value: unknown): string => `${value as string}`

/** For an object whose fields cannot be listed, such as a duration, or the options that Temporal passes on. */
function fieldsOf(value: unknown, names: string): unknown {
  if (typeof value !== 'object' || value === null) return value
  const fields = names.split(' ').map((name) => [name, Reflect.get(value, name) as unknown])
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined))
}

/** A Locale has no fields of its own, and its tag says all. */
function withTags(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value
  return Array.isArray(value) ? value.map(withTags) : tagOf(value) === 'Intl.Locale' ? textOf(value) : value
}

function segmentsOf(input: string, found: Segment[]): Intl.Segments {
  const segments = found.map((segment) => ({ ...segment, input }))
  return {
    containing: (at = 0) =>
      segments.find(({ index, segment }) => at >= index && at < index + segment.length)!,
    [Symbol.iterator]: () => segments.values(),
  }
}

export default function intl(kit: Kit): GlobalsModule {
  const classes: Record<string, new (...args: unknown[]) => unknown> = {}
  const subjects = new WeakMap<object, string>()
  const subjectOf = (...subject: Subject): string => JSON.stringify(subject)

  function send(subject: string, member: string, args: unknown): unknown {
    const { value, isLocale, error } = JSON.parse(
      kit.port.askIntl!(subject, member, JSON.stringify(args)),
    ) as Answer
    if (error) throw new (error.name === 'RangeError' ? RangeError : TypeError)(error.message)
    return isLocale ? new classes.Locale!(value) : value
  }

  const ask = (subject: string, member: string, args: unknown[]): unknown =>
    send(subject, member, toWire(withTags(args)))

  /** Whatever would run the program's own code, such as `valueOf`, has to happen on this side. */
  function argumentsOf(kind: string, member: string, args: unknown[]): unknown[] {
    const [first] = args
    if (kind === 'DateTimeFormat' && first === undefined && /^format(?:ToParts)?$/.test(member))
      return [kit.now()]
    if (kind === 'ListFormat' && first !== undefined) return [[...(first as Iterable<unknown>)]]
    if (kind === 'DurationFormat') return [fieldsOf(first, DURATION_UNITS)]
    // As a callback of `map`, a bound function is also given the index and the whole array.
    return args
      .slice(0, member === 'format' && kind !== 'RelativeTimeFormat' ? 1 : 2)
      .map(kind === 'DisplayNames' ? textOf : primitiveOf)
  }

  function use(kind: string, instance: unknown, member: string, args: unknown[]): unknown {
    const subject = subjects.get(instance as object)
    if (subject === undefined)
      throw new TypeError(`${member} was called on something that is no Intl.${kind}`)
    if (member === 'compare') return send(subject, member, [textOf(args[0]), textOf(args[1])])
    if (member !== 'segment') return ask(subject, member, argumentsOf(kind, member, args))
    const input = textOf(args[0])
    return segmentsOf(input, send(subject, member, [input]) as Segment[])
  }

  function classOf(kind: string, { methods, getters, hasLocales }: IntlOutline[string]): Method {
    function Class(this: unknown, ...args: unknown[]): unknown {
      if (new.target === undefined && !CALLABLE.includes(kind))
        throw new TypeError(`Constructor Intl.${kind} requires 'new'`)
      const instance = (new.target === undefined ? Object.create(prototype) : this) as object
      if (kind === 'DateTimeFormat') args[1] = fieldsOf(args[1], DATE_OPTIONS)
      const subject = subjectOf('instance', kind, toWire(withTags(args)) as unknown[])
      send(subject, '', [])
      subjects.set(instance, subject)
      return instance
    }
    const prototype = Class.prototype as object
    Object.defineProperty(Class, 'name', { value: kind })
    Object.defineProperty(prototype, Symbol.toStringTag, { value: `Intl.${kind}`, configurable: true })
    if (hasLocales)
      define(Class, 'supportedLocalesOf', (...args: unknown[]) =>
        ask(subjectOf('static', kind), 'supportedLocalesOf', args),
      )
    for (const name of methods) {
      define(prototype, name, function (this: unknown, ...args: unknown[]) {
        return use(kind, this, name, args)
      })
    }
    for (const name of getters) {
      Object.defineProperty(prototype, name, {
        configurable: true,
        get(this: unknown) {
          return BOUND.includes(name)
            ? (...args: unknown[]) => use(kind, this, name, args)
            : use(kind, this, name, [])
        },
      })
    }
    return Class
  }

  function defineLocaleMethods(): void {
    const subject = subjectOf('value')
    function lend(owner: object, names: string, valueOf: (self: unknown) => unknown): void {
      for (const name of names.split(' ')) {
        define(owner, name, function (this: unknown, locales: unknown, options: unknown) {
          return ask(subject, name, [valueOf(this), locales, options])
        })
      }
    }
    lend(Number.prototype, 'toLocaleString', Number)
    lend(BigInt.prototype, 'toLocaleString', (self) => BigInt(self as bigint))
    lend(Date.prototype, 'toLocaleString toLocaleDateString toLocaleTimeString', (self) => self)
    lend(String.prototype, 'toLocaleLowerCase toLocaleUpperCase', textOf)
    // Through a Collator, which the host keeps from one comparison of a sort to the next.
    const plain = subjectOf('instance', 'Collator', [])
    define(String.prototype, 'localeCompare', function (this: unknown, other: unknown, ...made: unknown[]) {
      const collator =
        made.length === 0 ? plain : subjectOf('instance', 'Collator', toWire(withTags(made)) as unknown[])
      return send(collator, 'compare', [textOf(this), textOf(other)])
    })
    // The engine's own does not pass the locale on.
    define(
      Array.prototype,
      'toLocaleString',
      function (this: ({ toLocaleString: Method } | null)[], ...args: unknown[]) {
        return Array.from(this, (item) => item?.toLocaleString(...args)).join()
      },
    )
  }

  const namespace = Object.defineProperty({}, Symbol.toStringTag, { value: 'Intl' })
  for (const [kind, outline] of Object.entries(send(subjectOf('outline'), '', []) as IntlOutline))
    define(namespace, kind, (classes[kind] = classOf(kind, outline) as never))
  for (const name of ['getCanonicalLocales', 'supportedValuesOf'])
    define(namespace, name, (...args: unknown[]) => ask(subjectOf('static'), name, args))
  define(globalThis, 'Intl', namespace)
  defineLocaleMethods()
  return {}
}
