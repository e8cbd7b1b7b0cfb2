// How data moves through the standard library.
import {
  doubt,
  isArray,
  isMissing,
  type Literals,
  not,
  opaque,
  or,
  probe,
  truthOf,
} from './reads-conditions.js'
import { mark } from './reads-defaults.js'
import type { Uses } from './reads-uses.js'
import {
  arrayOf,
  type Choice,
  contentsOf,
  either,
  elementsOf,
  fieldOf,
  gather,
  guarded,
  isOwn,
  literalOf,
  NOTHING,
  only,
  Own,
  ownOf,
  pairOf,
  UNKNOWN,
  type Value,
} from './reads-values.js'

/** What the library needs of the walk over the program. */
export interface Machine {
  literals: Literals
  uses: Uses
  /** Which of `catch` and `allSettled` may hide the errors of many items. */
  swallowers: Set<string>
  stringifies: boolean
  readonly isInLoop: boolean
  /** Set while a function that orders a list runs, whose defaults reach no result. */
  isOrdering: boolean
  /** The data that the present call of this global function makes from text. */
  parse(parser: string): Value
  call(callee: Value, args: Value[]): Value
  /** Puts `value` into `target`, under `name` or under any key. */
  store(target: Value, name: string | undefined, value: Value): void
  /** Runs `body`, which in the program runs any number of times. */
  repeat(body: () => Value): Value
}

type Args = (Value | undefined)[]
type Rule = (machine: Machine, self: Value, args: Args) => Value

const all = (args: Args): Value => args.reduce<Value>((union, arg) => either(union, arg ?? NOTHING), NOTHING)

/** Data may be an array or not. */
function flattened(value: Value): Value {
  return gather(value, (thing) => {
    if (thing.kind === 'array') return contentsOf(only(thing))
    return thing.kind === 'data' ? either(only(thing), only(thing.child(0))) : only(thing)
  })
}

function mapped(machine: Machine, self: Value, [callback = NOTHING]: Args): Value {
  const isMap = self.some(({ thing }) => thing.kind === 'map')
  return machine.repeat(() => machine.call(callback, [contentsOf(self), UNKNOWN, isMap ? UNKNOWN : self]))
}

/** The elements that pass the callback. `filter((c) => c.vip)` may be a probe, and may be a guess. */
function passing(machine: Machine, self: Value, args: Args): Value {
  const answer = mapped(machine, self, args)
  doubt(answer)
  machine.uses.convert('tests', answer)
  for (const { thing, casing } of answer) if (thing.kind === 'data' && !casing) mark(thing, 'flag')
  if (args[0] === UNKNOWN) probe(contentsOf(self)) // As with `Boolean`.
  return guarded(contentsOf(self), truthOf(answer).yes)
}

function entriesOf(value: Value): Value {
  return arrayOf(
    gather(value, (thing) => pairOf(thing.kind === 'map' ? thing.keys : UNKNOWN, contentsOf(only(thing)))),
  )
}

function fromEntries(kind: 'object' | 'map', entries: Value = NOTHING): Value {
  const made = new Own(kind)
  made.keys = fieldOf(elementsOf(entries), '0')
  made.rest = fieldOf(elementsOf(entries), '1')
  return only(made)
}

export function hasKey(object: Value = NOTHING, key: Value = NOTHING): Value {
  const name = literalOf(key)?.value
  if (typeof name !== 'string') return UNKNOWN
  const field = fieldOf(object, name)
  probe(field)
  return only(not(isMissing(field)))
}

/** Of a map, and those of an object that the program computes. */
export const keysOf = (value: Value): Value => gather(value, (thing) => (isOwn(thing) ? thing.keys : NOTHING))

const recased =
  (casing: Choice['casing']): Rule =>
  (_, self) =>
    self.reduce<Value>((all, choice) => {
      const { thing } = choice
      if (thing.kind === 'literal') return thing.value ? either(all, UNKNOWN) : all
      const kept = casing === 'trimmed' ? (choice.casing ?? casing) : casing
      return either(all, thing.kind === 'data' ? [{ ...choice, casing: kept }] : UNKNOWN)
    }, NOTHING)

const isAmong: Rule = ({ literals, uses }, self, [wanted = NOTHING]) => {
  uses.compare(self.some(({ thing }) => thing.kind === 'map') ? keysOf(self) : contentsOf(self), wanted)
  const members = self.every(({ thing }) => thing.kind === 'array') ? contentsOf(self) : NOTHING
  const verdicts = members.map((member) => literals.equals(wanted, [member]))
  return only(verdicts.length > 0 ? verdicts.reduce(or) : opaque(self, wanted))
}

const add: Rule = (machine, self, args) => (machine.store(self, undefined, all(args)), self)
const sort: Rule = (machine, self, [compare = NOTHING]) => {
  const { isOrdering } = machine
  machine.isOrdering = true
  machine.call(compare, [contentsOf(self), contentsOf(self)])
  machine.isOrdering = isOrdering
  return self
}

function table(rules: Record<string, Rule>): Map<string, Rule> {
  return new Map(
    Object.entries(rules).flatMap(([names, rule]) => names.split(' ').map((name) => [name, rule] as const)),
  )
}

/** A promise stands for its value, and an iterator or a set for an array. */
export const METHODS = table({
  map: (machine, self, args) => arrayOf(mapped(machine, self, args)),
  flatMap: (machine, self, args) => arrayOf(flattened(mapped(machine, self, args))),
  forEach: (machine, self, args) => (mapped(machine, self, args), NOTHING),
  filter: (machine, self, args) => arrayOf(passing(machine, self, args)),
  'find findLast': passing,
  'some every findIndex findLastIndex': (machine, self, args) => (passing(machine, self, args), UNKNOWN),
  'reduce reduceRight': (machine, self, [callback = NOTHING, start = contentsOf(self)]) =>
    machine.repeat(() => either(start, machine.call(callback, [start, contentsOf(self), UNKNOWN, self]))),
  'sort toSorted': sort,
  'slice reverse toReversed toArray take drop finally': (_, self) => self,
  'at pop shift': (_, self) => contentsOf(self),
  get: ({ uses }, self, [key = NOTHING]) => (uses.compare(keysOf(self), key), contentsOf(self)),
  concat: (_, self, args) => arrayOf(either(contentsOf(self), flattened(all(args)))),
  flat: (_, self) => arrayOf(flattened(contentsOf(self))),
  'push unshift add': add,
  fill: (machine, self, args) => add(machine, self, args.slice(0, 1)),
  'splice toSpliced': (machine, self, args) => (args.length > 2 ? add(machine, self, args.slice(2)) : self),
  'set getOrInsert': (machine, self, [key = NOTHING, value]) => {
    for (const { thing } of self) if (thing.kind === 'map') thing.keys = either(thing.keys, key)
    add(machine, self, [value])
    return UNKNOWN
  },
  values: (_, self) => arrayOf(contentsOf(self)),
  entries: (_, self) => entriesOf(self),
  then: (machine, self, [onValue, onError = NOTHING]) =>
    either(onValue ? machine.call(onValue, [self]) : self, machine.call(onError, [UNKNOWN])),
  catch: (machine, self, [onError = NOTHING]) => {
    if (machine.isInLoop) machine.swallowers.add('catch')
    return either(self, machine.call(onError, [UNKNOWN]))
  },
  'includes has': isAmong,
  'startsWith endsWith test match': (_, self, [other = NOTHING]) => only(opaque(self, other)),
  toLowerCase: recased('lower'),
  toUpperCase: recased('upper'),
  trim: recased('trimmed'),
  hasOwnProperty: (_: Machine, self: Value, [key]: Args) => hasKey(self, key),
})

function settled(promises: Value): Value {
  const outcome = (value: Value): Value =>
    ownOf('object', NOTHING, { status: UNKNOWN, value, reason: UNKNOWN })
  return gather(promises, (thing) => {
    if (!isOwn(thing)) return UNKNOWN
    const fields = Object.fromEntries([...thing.fields].map(([index, value]) => [index, outcome(value)]))
    return ownOf('array', thing.rest.length > 0 ? outcome(thing.rest) : NOTHING, fields)
  })
}

function grouped(kind: 'object' | 'map'): Rule {
  return (machine, _, [items = NOTHING, keyOf]) => {
    const groups = new Own(kind)
    groups.keys = mapped(machine, items, [keyOf])
    groups.rest = arrayOf(elementsOf(items))
    return only(groups)
  }
}

/** By the global's name. */
export const FUNCTIONS = table({
  'Promise.all Promise.resolve Object.freeze structuredClone': (_, __, [value = NOTHING]) => value,
  'Promise.allSettled': ({ swallowers }, _, [promises = NOTHING]) => (
    swallowers.add('allSettled'),
    settled(promises)
  ),
  'Promise.race Promise.any': (_, __, [promises = NOTHING]) => elementsOf(promises),
  'Array.from Array.fromAsync Set': (machine, _, [items = NOTHING, callback]) => {
    const array = arrayOf(elementsOf(items))
    return callback ? arrayOf(mapped(machine, array, [callback])) : array
  },
  Map: (_, __, [entries]) => fromEntries('map', entries),
  'Object.fromEntries': (_, __, [entries]) => fromEntries('object', entries),
  'Object.values': (_, __, [object = NOTHING]) => arrayOf(contentsOf(object)),
  'Object.entries': (_, __, [object = NOTHING]) => entriesOf(object),
  'Object.groupBy': grouped('object'),
  'Map.groupBy': grouped('map'),
  'Object.assign Object.defineProperty Object.defineProperties Reflect.set': (
    machine,
    _,
    [target = NOTHING],
  ) => {
    machine.store(target, undefined, UNKNOWN)
    return target
  },
  // So that `Number(row.fee) || 0` is a probe.
  'Number parseFloat parseInt': (_, __, [value = NOTHING]) => either(value, UNKNOWN),
  parseCsv: (machine) => machine.parse('parseCsv'),
  parseXml: (machine) => machine.parse('parseXml'),
  parseYaml: (machine) => machine.parse('parseYaml'),
  // A whole reply that holds JSON has arrived parsed, and is given back.
  'JSON.parse': (machine, _, [text = NOTHING, reviver]) =>
    reviver
      ? UNKNOWN
      : gather(text, (thing) =>
          thing.kind === 'data' && !thing.parent ? only(thing.child(1)) : machine.parse('JSON.parse'),
        ),
  'JSON.stringify': (machine) => ((machine.stringifies = true), UNKNOWN),
  Date: ({ uses }, _, [time = NOTHING, month]) => (uses.convert('dates', month ? NOTHING : time), UNKNOWN),
  'Object.hasOwn': (_, __, [object, key]) => hasKey(object, key),
  'Array.isArray': (_, __, [value = NOTHING]) => (probe(value), only(isArray(value))),
  Boolean: (_, __, [value = NOTHING]) => (probe(value), only(truthOf(value))),
})
