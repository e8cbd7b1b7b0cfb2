// What a program gets for the reply of a held write. A stand-in remembers the path by which it was reached, and becomes
// a reference when it is written: see csrc/plan/references.h. Nothing here has to be right, since the real run is held
// to what this one shows. A wrong guess costs a second approval.
import { isSchemaObject, kindsOf, listOf, type SchemaObject } from '../../../base/schema-document.js'
import { FrameType } from '../../../core/frames.js'
import type { Kit } from '../kit.js'
import type { StandIns } from '../module-types.js'
import { createGuesses, NO_GUESS } from '../support/guesses.js'

/** For what the program has made of a stand-in. No call has this id, so the core knows that it is no reference. */
const OBSCURE = '{{stand_in_0}}'
const PATH_KEY = /^[\w$-]+$/
const MAX_SCHEMA_HOPS = 16
const METHOD_OWNERS = [String.prototype, Array.prototype, Number.prototype]

interface Place {
  /** As in `3.data.id`. Undefined if no reply has this value as it is. */
  path: string | undefined
  key: string
  schema: SchemaObject | undefined
  root: unknown
}

/** The schema that says most: what `given` refers to, or the first of its alternatives that is not null. */
function resolve(given: unknown, root: unknown): SchemaObject | undefined {
  let schema = given
  for (let hops = 0; isSchemaObject(schema) && hops < MAX_SCHEMA_HOPS; hops++) {
    const { $ref, anyOf, oneOf, allOf } = schema
    const members = listOf(anyOf ?? oneOf).filter((each) => isSchemaObject(each) && each.type !== 'null')
    if (typeof $ref === 'string' && $ref.startsWith('#'))
      schema = $ref
        .split('/')
        .slice(1)
        .reduce((place, key) => (place as SchemaObject | undefined)?.[key], root)
    else if (members.length === 1) schema = members[0]
    else return members.length > 1 || allOf ? undefined : schema
  }
  return undefined
}

export default function standIns(kit: Kit): StandIns {
  const guesses = createGuesses(kit.source)
  /** Fields that were read, and so far neither written nor looked into. All that is left to do with one is test it. */
  const unused = new Set<Place>()
  const spellings = new Set<string>()
  const mayStringify = kit.mentions('stringify') || kit.mentions('toJSON')
  let mayHaveCalculated = false

  const doubt = (what: string): void =>
    kit.warn(`More writes may come: the program ${what} the reply of a held write.`)
  const textOf = ({ path }: Place, sign = ''): string =>
    path === undefined ? OBSCURE : `{{stand_in_${path}${sign}}}`
  const obscure = (): object => standIn({ path: undefined, key: '', schema: undefined, root: undefined })

  /** The program may change such text past knowing, so the core is told: see csrc/plan/provenance.h. */
  function spelt(text: string): string {
    if (!spellings.has(text)) kit.port.send(FrameType.GUEST_SPELT, 0, 0, text)
    spellings.add(text)
    return text
  }

  function primitiveOf(place: Place, hint: string): unknown {
    mayHaveCalculated = true
    const kinds = place.schema ? kindsOf(place.schema) : []
    const isNumber = kinds.length > 0 ? kinds.includes('number') || kinds.includes('integer') : true
    // `+` does not say whether it adds or joins. An id is joined, and an amount is added.
    if (hint === 'string' || (hint === 'default' && !(isNumber && guesses.isQuantity(place.key))))
      return spelt(textOf(place))
    doubt('calculates with')
    return NaN
  }

  function fieldOf(parent: Place, key: string): unknown {
    const { path, root, schema: owner } = parent
    const declared = isSchemaObject(owner?.properties) ? owner.properties : undefined
    if (declared && !Object.hasOwn(declared, key) && owner!.additionalProperties === false) return undefined
    const schema = resolve(declared?.[key] ?? (/^\d+$/.test(key) ? owner?.items : undefined), root)
    const guess = guesses.valueOf(key, schema)
    if (guess !== NO_GUESS) return guess
    const place = { path: path && PATH_KEY.test(key) ? `${path}.${key}` : undefined, key, schema, root }
    if (place.path !== undefined) unused.add(place)
    return standIn(place)
  }

  function memberOf(place: Place, key: string | symbol): unknown {
    if (key === Symbol.toPrimitive) return (hint: string) => primitiveOf(place, hint)
    if (key === Symbol.iterator) return (doubt('loops over'), () => [].values())
    if (typeof key === 'symbol') return undefined
    if (key === 'toJSON') return () => (mayStringify ? spelt(textOf(place, '=')) : textOf(place, '='))
    if (key === 'toString') return () => spelt(textOf(place))
    if (key === 'length') return (doubt('measures'), 0)
    if (key in Object.prototype) return Reflect.get(Object.prototype, key)
    if (METHOD_OWNERS.some((owner) => key in owner) && guesses.isCalled(key)) {
      doubt(key in String.prototype || key in Number.prototype ? 'calculates with' : 'loops over')
      return obscure
    }
    return fieldOf(place, key)
  }

  function standIn(place: Place): object {
    const { schema } = place
    const isList = schema !== undefined && kindsOf(schema).includes('array')
    const declared = isSchemaObject(schema?.properties) ? Object.keys(schema.properties) : undefined
    /** A field is the same each time, so that it can be the key of a Map. */
    const members = new Map<string | symbol, unknown>()
    function get(_: object, key: string | symbol): unknown {
      // `await` asks for it.
      if (key === 'then') return undefined
      unused.delete(place)
      if (!members.has(key)) members.set(key, memberOf(place, key))
      return members.get(key)
    }
    return new Proxy(isList ? [] : {}, {
      get,
      set: (_, key, value) => (members.set(key, value), true),
      has: (target, key) =>
        key in target || (declared?.includes(key as string) ?? get(target, key) !== undefined),
      ownKeys(target) {
        if (!isList && !declared && place.path !== undefined) doubt('copies the fields of')
        return isList ? ['length'] : (declared ?? Reflect.ownKeys(target))
      },
      getOwnPropertyDescriptor: (target, key) =>
        declared?.includes(key as string)
          ? { value: undefined, writable: true, enumerable: true, configurable: true }
          : Reflect.getOwnPropertyDescriptor(target, key),
    })
  }

  return (kit.standIns = {
    replyOf(id, json) {
      let root: unknown
      try {
        root = JSON.parse(json)
      } catch {
        // A schema of great size has been cut short.
      }
      return standIn({ path: `${id}`, key: '', schema: resolve(root, root), root })
    },
    argumentsFor: (json, hasLostValue) =>
      mayHaveCalculated && (hasLostValue || /NaN|Invalid Date/.test(json)) ? `["${OBSCURE}"]` : json,
    warnOfTests() {
      for (const { key } of unused) if (guesses.isTested(key)) return doubt('branches on')
    },
  })
}
