// What an expression may be, as far as the search for reads cares.
import type { DataPath, DataStep, DataUse } from './contract.js'
import type { FunctionNode } from './tree.js'

/** A value that may be more things than this counts as unknown. */
export const MAX_CHOICES = 16
/** Behind more conditions than this, a read counts as never reached. */
const MAX_CLAUSES = 24

/** What a default stands in for, from the least telling to the most. An `amount` is a number that counts as data. */
export const FALLBACKS = ['value', 'flag', 'list', 'number', 'amount'] as const
export type Fallback = (typeof FALLBACKS)[number]

/** A place in a tool's replies. There is one object for each, so they compare by identity. */
export class Data {
  readonly kind = 'data'
  /** The program tests whether it is there. */
  isProbed = false
  /** The program may be ready for its absence. */
  isDoubted = false
  /** The program changes it, or descends into it without end, so nothing is known of what it holds. */
  isUntracked = false
  /** It was reached with `?.`, so a probe of it is a probe of its parent. */
  isOptional = false
  fallback: Fallback | undefined
  /** The places that are tried before or after it, ahead of that default. */
  readonly alternatives = new Set<Data>()
  /** It is added to, or taken from, data that has no default. */
  isAdjustment = false
  /** Of a tool's replies: the program asks for a certain page, or for so many items. */
  isPaged = false
  private children: Map<DataStep, Data> | undefined

  constructor(
    readonly step: DataStep,
    readonly parent?: Data,
  ) {}

  child(step: DataStep): Data {
    let child = (this.children ??= new Map<DataStep, Data>()).get(step)
    if (!child) this.children.set(step, (child = new Data(step, this)))
    return child
  }

  isBelow(other: Data): boolean {
    return this.parent !== undefined && (this.parent === other || this.parent.isBelow(other))
  }

  get root(): Data {
    return this.parent?.root ?? this
  }

  get isTracked(): boolean {
    return !this.isUntracked && (this.parent?.isTracked ?? true)
  }

  get path(): DataPath {
    return this.parent ? [...this.parent.path, this.step] : [this.step as string]
  }
}

/** An object, array, map or set that the program makes. */
export class Own {
  readonly fields = new Map<string, Value>()
  /** Elements, and whatever is under a computed key. */
  rest: Value = NOTHING
  /** What was spread into it. */
  spread: Value = NOTHING
  /** Of a map, and the computed keys of an object. */
  keys: Value = NOTHING

  constructor(readonly kind: 'object' | 'array' | 'map') {}
}

export interface Scope {
  variables: Map<string, Value>
  outer: Scope | undefined
}

export interface Closure {
  kind: 'function'
  node: FunctionNode
  scope: Scope
}

/** Passes if the data had a value of one of these classes. */
export interface Test {
  data: Data
  values: number
}

/** All of its clauses hold, and a clause holds if one of its tests passes. */
export type Guard = readonly (readonly Test[])[]

/** A boolean, with what each of its two values says about the data. */
export interface Verdict {
  kind: 'verdict'
  yes: Guard
  no: Guard
}

export type Thing =
  | Data
  | Own
  | Closure
  | Verdict
  | { kind: 'tool'; replies: Data }
  | { kind: 'literal'; value: string | number | boolean | null | undefined }
  /** `terms` are the data that a number was computed from. */
  | { kind: 'unknown'; terms?: Data[] }

/** One thing that a value may be, and what must have held for it to get there. */
export interface Choice {
  thing: Thing
  when: Guard
  /** Of data that is text: what the program has made of it. */
  casing?: DataUse['casing']
}

export type Value = readonly Choice[]

export const ALWAYS: Guard = []
export const NEVER: Guard = [[]]
export const NOTHING: Value = []
export const only = (thing: Thing): Value => [{ thing, when: ALWAYS }]
export const UNKNOWN: Value = only({ kind: 'unknown' })

export const isOwn = (thing: Thing): thing is Own => thing instanceof Own

export function both(first: Guard, second: Guard): Guard {
  if (first === second || second.length === 0) return first
  if (first.length === 0) return second
  const all = first.concat(second.filter((clause) => !first.includes(clause)))
  return all.length > MAX_CLAUSES ? NEVER : all
}

export function guarded(value: Value, guard: Guard): Value {
  if (guard.length === 0 || value === UNKNOWN) return value
  return value.map((choice) => ({ ...choice, when: both(choice.when, guard) }))
}

export function either(first: Value, second: Value): Value {
  if (first === second || second.length === 0) return first
  if (first.length === 0) return second
  const isNew = ({ thing, when, casing }: Choice): boolean =>
    !first.some(
      (old) =>
        old.thing === thing && old.casing === casing && old.when.every((clause) => when.includes(clause)),
    )
  const all = first.concat(second.filter(isNew))
  return all.length > MAX_CHOICES ? UNKNOWN : all
}

/** The union of what `each` gives for the value's things, under their guards. */
export function gather(value: Value, each: (thing: Thing) => Value): Value {
  let all = NOTHING
  for (const { thing, when } of value) all = either(all, guarded(each(thing), when))
  return all
}

export function ownOf(kind: Own['kind'], rest: Value, fields: Record<string, Value> = {}): Value {
  const own = new Own(kind)
  own.rest = rest
  for (const name in fields) own.fields.set(name, fields[name]!)
  return only(own)
}

export const arrayOf = (elements: Value): Value => ownOf('array', elements)
export const pairOf = (key: Value, value: Value): Value => ownOf('array', NOTHING, { 0: key, 1: value })

/** What a computed key may find. */
export function contentsOf(value: Value): Value {
  return gather(value, (thing) => {
    if (thing.kind === 'data') return only(thing.child(0))
    if (!isOwn(thing)) return thing.kind === 'unknown' ? UNKNOWN : NOTHING
    let all = either(thing.rest, contentsOf(thing.spread))
    for (const field of thing.fields.values()) all = either(all, field)
    return all
  })
}

/** What iteration gives. */
export function elementsOf(value: Value): Value {
  return gather(value, (thing) =>
    thing.kind === 'map' ? pairOf(thing.keys, thing.rest) : contentsOf(only(thing)),
  )
}

export function fieldOf(value: Value, name: string): Value {
  const isIndex = /^\d+$/.test(name)
  return gather(value, (thing) => {
    if (thing.kind === 'data') return only(thing.child(isIndex ? 0 : name))
    if (!isOwn(thing)) return thing.kind === 'unknown' ? UNKNOWN : NOTHING
    if (thing.kind !== 'object' && !isIndex) return thing.fields.get(name) ?? UNKNOWN
    return either(thing.rest, thing.fields.get(name) ?? fieldOf(thing.spread, name))
  })
}

/** Visits the data that a value is, or holds near its surface. */
function forEachData(value: Value, visit: (data: Data) => void, depth = 2): void {
  for (const { thing } of value) {
    if (thing.kind === 'data') visit(thing)
    else if (isOwn(thing) && depth > 0) forEachData(contentsOf(only(thing)), visit, depth - 1)
  }
}

/** Where `next` takes the place of `previous` again and again, data that it finds inside that is a tree. */
export function noteDescent(previous: Value, next: Value): void {
  forEachData(next, (inner) => forEachData(previous, (outer) => (outer.isUntracked ||= inner.isBelow(outer))))
}

/** The data that a value is, or was computed from. */
export function termsOf(value: Value): Data[] {
  return value.flatMap(({ thing }) =>
    thing.kind === 'data' ? thing : (thing.kind === 'unknown' && thing.terms) || [],
  )
}

export function literalOf(value: Value): Extract<Thing, { kind: 'literal' }> | undefined {
  const thing = value.length === 1 ? value[0]!.thing : undefined
  return thing?.kind === 'literal' ? thing : undefined
}
