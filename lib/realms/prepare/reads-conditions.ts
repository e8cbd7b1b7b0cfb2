// What a program's conditions say about its data. A read behind one that no data met has not happened.
import {
  ALWAYS,
  both,
  type Data,
  type Guard,
  literalOf,
  MAX_CHOICES,
  NEVER,
  type Test,
  type Value,
  type Verdict,
} from './reads-values.js'

// The classes of value in csrc/checks/shape.h.
const MISSING = 1 << 0
const NULL = 1 << 1
const FALSE = 1 << 2
const TRUE = 1 << 3
const ZERO = 1 << 4
const OTHER_NUMBER = 1 << 5
const EMPTY_STRING = 1 << 6
const OTHER_STRING = 1 << 7
const EMPTY_ARRAY = 1 << 8
const FILLED_ARRAY = 1 << 9
const OBJECT = 1 << 10
const FIRST_STRING = 1 << 11
const MAX_STRINGS = 16
const FIRST_NUMBER = FIRST_STRING << MAX_STRINGS
const MAX_NUMBERS = 4

const ANY = 2 ** 31 - 1
const ARRAY = EMPTY_ARRAY | FILLED_ARRAY
const STRING = EMPTY_STRING | OTHER_STRING | (FIRST_NUMBER - FIRST_STRING)
const NUMBER = ZERO | OTHER_NUMBER | (ANY - FIRST_NUMBER + 1)
const NULLISH = MISSING | NULL
const FALSY = NULLISH | FALSE | ZERO | EMPTY_STRING

const PLAIN_CLASSES = new Map<unknown, number>([
  [undefined, MISSING],
  [null, NULL],
  [false, FALSE],
  [true, TRUE],
  [0, ZERO],
  ['', EMPTY_STRING],
])
const CLASSES_BY_TYPE = new Map<unknown, number>([
  ['undefined', MISSING],
  ['boolean', FALSE | TRUE],
  ['number', NUMBER],
  ['string', STRING],
  ['object', OBJECT | ARRAY | NULL],
])
/** Fields whose value commonly decides which other fields a record has. */
const DISCRIMINANT =
  /(?:^(?:type|kind|status|state|object|event|action|role)|[a-z_](?:[tT]ype|[kK]ind|[sS]tatus|[sS]tate))$/

export const verdict = (yes: Guard, no: Guard): Verdict => ({ kind: 'verdict', yes, no })
/** Either answer is taken to be possible. */
export const OPEN = verdict(ALWAYS, ALWAYS)

export const not = ({ yes, no }: Verdict): Verdict => verdict(no, yes)

/** Weaker than the truth, where that would take more than one clause. */
function oneOf(first: Guard, second: Guard): Guard {
  return first.length === 0 || second.length === 0
    ? ALWAYS
    : [[...first.at(-1)!, ...second.at(-1)!].slice(0, MAX_CHOICES)]
}

export const and = (a: Verdict, b: Verdict): Verdict => verdict(both(a.yes, b.yes), oneOf(a.no, b.no))
export const or = (a: Verdict, b: Verdict): Verdict => not(and(not(a), not(b)))

function testsOf(data: Data, values: number): Test[] {
  const { parent } = data
  if (!parent) return [{ data, values }]
  const ofParent = data.isOptional && values & MISSING ? testsOf(parent, NULLISH) : []
  if (data.step !== 'length') return [{ data, values }, ...ofParent]
  const owners =
    (values & ZERO ? EMPTY_ARRAY | EMPTY_STRING : 0) |
    (values & NUMBER & ~ZERO ? FILLED_ARRAY | (STRING & ~EMPTY_STRING) : 0) |
    (values & MISSING ? ANY & ~ARRAY & ~STRING : 0)
  return [{ data: parent, values: owners }, ...ofParent]
}

/** The verdict of a test that values of the classes in `yes` may pass, and those in `no` may fail. */
function ofClass(value: Value, yes: number, no = ANY & ~yes): Verdict {
  const places = value.flatMap(({ thing }) => (thing.kind === 'data' ? [thing] : []))
  if (places.length === 0) return OPEN
  // A literal beside data is a default or a starting value, such as `let more = true`.
  const others = value.filter(({ thing }) => thing.kind !== 'data')
  const classes = others.map(
    ({ thing }) => (thing.kind === 'literal' && PLAIN_CLASSES.get(thing.value)) || ANY,
  )
  const guard = (values: number): Guard =>
    classes.some((other) => other & values) ? ALWAYS : [places.flatMap((data) => testsOf(data, values))]
  return verdict(guard(yes), guard(no))
}

export function truthOf(value: Value): Verdict {
  const [first] = value
  return value.length === 1 && first?.thing.kind === 'verdict' ? first.thing : ofClass(value, ANY & ~FALSY)
}

export const isNullish = (value: Value): Verdict => ofClass(value, NULLISH)
export const isMissing = (value: Value): Verdict => ofClass(value, MISSING)
export const isArray = (value: Value): Verdict => ofClass(value, ARRAY)
export const hasType = (value: Value, type: unknown): Verdict =>
  ofClass(value, CLASSES_BY_TYPE.get(type) ?? 0)
export const isPositive = (value: Value): Verdict => ofClass(value, (NUMBER & ~ZERO) | STRING)

/** For a test that we cannot follow. If it picks a kind of record, the data may well have none of that kind. */
export function opaque(...values: Value[]): Verdict {
  const picksKind = values.some((value) =>
    value.some(({ thing }) => thing.kind === 'data' && DISCRIMINANT.test(String(thing.step))),
  )
  return picksKind ? verdict(NEVER, ALWAYS) : OPEN
}

/** Gives each literal with which data is compared a class of its own, while there are any left. */
export class Literals {
  readonly strings: string[] = []
  readonly numbers: string[] = []

  equals(value: Value, other: Value, isLoose = false): Verdict {
    const literal = literalOf(other)
    if (!literal || !value.some(({ thing }) => thing.kind === 'data')) return opaque(value, other)
    if (value.some(({ casing }) => casing) && opaque(value) === OPEN) return OPEN
    if (isLoose && literal.value == null) return isNullish(value)
    const own = PLAIN_CLASSES.get(literal.value) ?? this.classOf(literal.value as string | number)
    return own === undefined ? verdict(NEVER, ALWAYS) : ofClass(value, own)
  }

  private classOf(literal: string | number): number | undefined {
    const [list, room, first] =
      typeof literal === 'string'
        ? [this.strings, MAX_STRINGS, FIRST_STRING]
        : [this.numbers, MAX_NUMBERS, FIRST_NUMBER]
    const json = JSON.stringify(literal)
    if (!list.includes(json) && list.length < room) list.push(json)
    return list.includes(json) ? first << list.indexOf(json) : undefined
  }
}

/** The program asks whether the value is there. */
export function probe(value: Value): void {
  for (const { thing, casing } of value) {
    for (
      let data = thing.kind === 'data' && !casing ? thing : undefined;
      data;
      data = data.isOptional ? data.parent : undefined
    )
      data.isProbed = true
  }
}

/** The program uses the value in a way that may be a probe. */
export function doubt(value: Value): void {
  for (const { thing, casing } of value) if (thing.kind === 'data' && !casing) thing.isDoubted = true
}
