// Turns a value into one that JSON.stringify writes faithfully. Plain data is only read, never copied, so the text
// still comes from the engine's own writer. Everything else goes to `Walk.rules`, which a guest loads on first need.

export type Key = string | number

/** An object on the way down from the root. */
export interface Place {
  value: object
  key: Key
  parent: Place | undefined
}

export interface Rules {
  /** Any value but plain data. */
  convert(walk: Walk, value: unknown, key: Key, parent: Place | undefined): unknown
  warnOfNamedField(walk: Walk, key: string, array: Place): void
  refuse(walk: Walk, why: 'cycle' | 'depth' | 'size', place: Place): never
}

export interface SerializeHooks {
  /** What messages call the value, such as "the result". */
  subject?: string
  /** Told once for each kind of value that JSON cannot hold and that was changed or left out. */
  warn?(message: string): void
  /** Told, besides, of the first number or date of each kind that became null: "NaN at lines[0].price". */
  lose?(value: string): void
  /** Gives up with a `ValueLimitError` when the text is sure to be longer than this. */
  maxLength?: number
}

export interface Walk {
  rules(): Rules
  hooks: SerializeHooks
  /** Characters that the text may still take. What is deducted is a lower bound. */
  room: number
  /** Properties that may still be checked for a getter, which is too slow to do for all of a large value. */
  probes: number
  /** The same, for items of arrays that are checked for named fields. */
  listings: number
  /** Built-in prototypes have additions that `for…in` or JSON.stringify would see, so copies must do without them. */
  polluted: boolean
  copies: number
  /** Once copies are many, each is kept with its cost, so that an object reached by many paths is copied once. */
  copied: Map<object, [copy: object, cost: number]> | undefined
  /** Returns a promise's stand-in. Without it a promise is an error. */
  defer: ((promise: Promise<unknown>, place: Place, walk: Walk) => unknown) | undefined
  warned: string
}

/** The most that `limits.maxDepth` can be. */
export const MAX_DEPTH = 1000
/** V8's longest string. */
const MAX_LENGTH = 2 ** 29
const PROBES = 512
const COPIES_BEFORE_SHARING = 100_000

const { getPrototypeOf, keys, setPrototypeOf, prototype: objectPrototype } = Object
const { isArray, prototype: arrayPrototype } = Array
const EMPTY = {}
const OriginalMap = Map
export const getterOf: (object: object, key: string) => unknown = Function.prototype.call.bind(
  (objectPrototype as { __lookupGetter__(key: string): unknown }).__lookupGetter__,
)

export function startWalk(rules: () => Rules, hooks: SerializeHooks): Walk {
  let polluted = 'toJSON' in arrayPrototype
  for (const key in EMPTY) polluted ||= key !== undefined
  const { maxLength = MAX_LENGTH } = hooks
  const room = maxLength < MAX_LENGTH ? maxLength : MAX_LENGTH
  return {
    rules,
    hooks,
    room,
    probes: PROBES,
    listings: PROBES,
    polluted,
    copies: 0,
    copied: undefined,
    defer: undefined,
    warned: '',
  }
}

export function visit(walk: Walk, value: unknown, key: Key, parent: Place | undefined): unknown {
  if (typeof value !== 'object') {
    if (typeof value === 'string') walk.room -= value.length
    else if (
      typeof value === 'number' ? value - value !== 0 : typeof value !== 'boolean' && value !== undefined
    )
      return walk.rules().convert(walk, value, key, parent)
    return value
  }
  if (value === null) return value

  const place: Place = { value, key, parent }
  let depth = 0
  for (let above = parent; above !== undefined; above = above.parent, depth++)
    if (above.value === value) walk.rules().refuse(walk, 'cycle', place)
  if (depth > MAX_DEPTH) walk.rules().refuse(walk, 'depth', place)

  const { room } = walk
  const known = walk.copied?.get(value)
  let plain: unknown
  if (known !== undefined) {
    plain = known[0]
    walk.room -= known[1]
  } else {
    const prototype: unknown = getPrototypeOf(value)
    if (isArray(value) && value.length <= walk.listings) checkForNamedFields(walk, value, place)
    if (walk.polluted || (value as { toJSON?: unknown }).toJSON !== undefined)
      plain = walk.rules().convert(walk, value, key, parent)
    else if (prototype === objectPrototype || prototype === null) plain = visitFields(walk, value, place)
    else if (prototype === arrayPrototype && isArray(value)) plain = visitItems(walk, value, place)
    else plain = walk.rules().convert(walk, value, key, parent)
    if (
      plain !== value &&
      typeof plain === 'object' &&
      plain !== null &&
      ++walk.copies > COPIES_BEFORE_SHARING
    )
      (walk.copied ??= new OriginalMap()).set(value, [plain, room - walk.room])
  }
  if (walk.room < 0) walk.rules().refuse(walk, 'size', place)
  return plain
}

/** `counts = []; counts[name] = 1` would otherwise come out as `[]` without a word. Names are listed after indexes. */
function checkForNamedFields(walk: Walk, array: readonly unknown[], place: Place): void {
  walk.listings -= array.length
  const names = keys(array)
  const last = names.length === 0 ? '0' : (names[names.length - 1] as string)
  if (`${+last >>> 0}` !== last) walk.rules().warnOfNamedField(walk, last, place)
}

/** Returns `items` itself unless one of them changes. */
export function visitItems(walk: Walk, items: readonly unknown[], place: Place): readonly unknown[] {
  const { length } = items
  if ((walk.room -= length + 1) < 0) walk.rules().refuse(walk, 'size', place)
  let copy: unknown[] | undefined = walk.polluted ? setPrototypeOf([], null) : undefined
  for (let index = 0; index < length; index++) {
    const item = items[index]
    let plain = item
    if (typeof item === 'string') walk.room -= item.length
    else if (typeof item !== 'number' || item - item !== 0) plain = visit(walk, item, index, place)
    if (copy === undefined) {
      if (plain === item) continue
      copy = []
      for (let earlier = 0; earlier < index; earlier++) copy[earlier] = items[earlier]
    }
    copy[index] = plain
  }
  return copy ?? items
}

/** Returns `object` itself unless a field changes or has a getter. It must inherit nothing enumerable. */
export function visitFields(walk: Walk, object: object, place: Place): object {
  const fields = object as Record<string, unknown>
  let copy: Record<string, unknown> | undefined
  let length = 1
  for (const key in fields) {
    const field = fields[key]
    let plain = field
    if (typeof field === 'string') length += field.length
    else if (typeof field === 'number' ? field - field !== 0 : typeof field !== 'boolean')
      plain = visit(walk, field, key, place)
    if (plain !== undefined) length += key.length + 4
    if (copy === undefined) {
      if (plain === field && (walk.probes === 0 || (walk.probes--, getterOf(fields, key) === undefined)))
        continue
      copy = walk.polluted ? { __proto__: null } : {}
      for (const earlier in fields) {
        if (earlier === key) break
        put(copy, earlier, fields[earlier])
      }
    }
    put(copy, key, plain)
  }
  walk.room -= length
  return copy ?? object
}

/** Without a prototype, a key such as `__proto__` is data like any other. */
function put(copy: Record<string, unknown>, key: string, value: unknown): void {
  if (key in objectPrototype) setPrototypeOf(copy, null)
  copy[key] = value
}
