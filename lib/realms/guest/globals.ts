// Globals and recent builtins that the engine lacks. One is defined only if the program's text has its name, and
// loaded only when it is read, so other programs keep the engine's prototypes, and its fast paths, as they were.
import type { GuestOptions } from './contract.js'
import type { Kit } from './kit.js'

/** `module` supplies these properties of `owner`. */
type Supply = [module: string, owner: object, names: string[]]

export interface MissingGlobals {
  supplies: Supply[]
  /** Those of all the supplies. */
  names: string[]
}

const { defineProperty, getPrototypeOf } = Object
const { deleteProperty } = Reflect

const TIMERS = 'setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate queueMicrotask'
const STREAMS = 'ReadableStream WritableStream TransformStream TextDecoderStream Blob Response'

export function findMissingGlobals({ engine }: GuestOptions): MissingGlobals {
  const iteratorPrototype = getPrototypeOf(getPrototypeOf([].keys())) as object
  // A sandbox's own timers are replaced, since the end of a run depends on knowing them all.
  const missing: Supply[] = [
    ['timers', globalThis, TIMERS.split(' ')],
    ['csv', globalThis, ['parseCsv', 'toCsv']],
    ['xml', globalThis, ['parseXml']],
    ['yaml', globalThis, ['parseYaml']],
    ['zip', globalThis, ['unzip']],
    ['compression', globalThis, ['DecompressionStream', 'CompressionStream']],
  ]
  /** The names of one call came into engines together, so the first speaks for all. */
  function check(module: string, owner: object, first: string, others?: string): void {
    if (!(first in owner))
      missing.push([module, owner, others === undefined ? [first] : [first, ...others.split(' ')]])
  }
  if (engine !== 'node') {
    missing.push(
      ['url', globalThis, ['URL', 'URLSearchParams']],
      ['text', globalThis, ['TextEncoder', 'TextDecoder']],
      ['base64', globalThis, ['atob', 'btoa', 'DOMException']],
      ['clone', globalThis, ['structuredClone']],
      ['abort', globalThis, ['AbortController', 'AbortSignal', 'EventTarget', 'Event']],
      ['buffer', globalThis, ['Buffer']],
      ['system', globalThis, ['crypto', 'performance']],
      ['streams', globalThis, STREAMS.split(' ')],
    )
  }
  if (engine === 'quickjs') {
    missing.push(
      ['intl', globalThis, ['Intl']],
      ['intl', String.prototype, ['localeCompare', 'toLocaleLowerCase', 'toLocaleUpperCase']],
      ['intl', Date.prototype, ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']],
      ...[Number, BigInt, Array].map(({ prototype }): Supply => ['intl', prototype, ['toLocaleString']]),
    )
  }
  check('builtins', Object, 'groupBy')
  check('builtins', Map, 'groupBy')
  check('builtins', Promise, 'withResolvers')
  check('builtins', Promise, 'try')
  check('builtins', Array, 'fromAsync')
  check('builtins', RegExp, 'escape')
  check('builtins', Error, 'isError')
  check('builtins', Math, 'sumPrecise')
  check('collections', Map.prototype, 'getOrInsert', 'getOrInsertComputed')
  check(
    'collections',
    Set.prototype,
    'union',
    'intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom',
  )
  check('bytes', Uint8Array, 'fromBase64', 'fromHex')
  check('bytes', Uint8Array.prototype, 'toBase64', 'toHex setFromBase64 setFromHex')
  check('temporal', globalThis, 'Temporal')
  check('temporal', Date.prototype, 'toTemporalInstant')
  check('iterators', globalThis, 'Iterator')
  check(
    'iterators',
    iteratorPrototype,
    'toArray',
    'map filter take drop flatMap reduce forEach some every find',
  )
  return { supplies: missing, names: missing.flatMap((supply) => supply[2]) }
}

interface Placeholder {
  module: string
  owner: Record<string, unknown>
  name: string
  /** The program has put its own value there. */
  isAssigned: boolean
}

function defineValue(owner: object, name: string, value: unknown): void {
  defineProperty(owner, name, {
    __proto__: null,
    value,
    writable: true,
    configurable: true,
  } as PropertyDescriptor)
}

/** A polyfill looks whether its names exist, so they are taken away while it loads. */
function replacePlaceholders(kit: Kit, module: string, placeholders: Placeholder[]): void {
  const own = placeholders.filter((placeholder) => placeholder.module === module)
  const assigned = own.map(({ owner, name, isAssigned }) => (isAssigned ? owner[name] : undefined))
  for (const { owner, name } of own) deleteProperty(owner, name)
  // That library reads `Intl` as it loads.
  if (module === 'temporal' && kit.options.engine === 'quickjs') kit.load('intl')
  const { globals } = kit.load(module)
  own.forEach(({ owner, name, isAssigned }, index) => {
    if (isAssigned || globals !== undefined)
      defineValue(owner, name, isAssigned ? assigned[index] : globals?.[name])
  })
}

export function provideGlobals(kit: Kit, missing: MissingGlobals): void {
  const { source, mentions } = kit
  // Node's own has no MD5. It is looked at only now, since that loads all of Node's cryptography.
  const replacesDigest = kit.options.engine === 'node' && source.includes('digest')
  if (!replacesDigest && !missing.names.some(mentions)) return
  const placeholders: Placeholder[] = []

  function addPlaceholder(module: string, owner: Placeholder['owner'], name: string): void {
    const placeholder = { module, owner, name, isAssigned: false }
    placeholders.push(placeholder)
    defineProperty(owner, name, {
      configurable: true,
      get() {
        replacePlaceholders(kit, module, placeholders)
        return owner[name]
      },
      set(this: object, value: unknown) {
        placeholder.isAssigned ||= this === owner
        defineValue(this, name, value)
      },
    })
  }

  for (let row = 0; row < missing.supplies.length; row++) {
    const { 0: module, 1: owner, 2: names } = missing.supplies[row] as Supply
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string
      if (mentions(name)) addPlaceholder(module, owner as Placeholder['owner'], name)
    }
  }
  if (replacesDigest) addPlaceholder('digest', crypto.subtle as never, 'digest')
  // A format that was made before Temporal had loaded would refuse its values.
  if (source.includes('Temporal') && source.includes('DateTimeFormat')) Reflect.get(globalThis, 'Temporal')
}
