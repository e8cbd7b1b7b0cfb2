// `node scripts/bench.js bench/validation.js` times the core's check of one call at 1 MB and at 10 MB.
// A time is CPU time, and covers copying the text in, the pre-pass, cJSON and the schema.
// A ratio near 10 is linear. glibc keeps the pages of the small size and returns those of the large, which adds
// page faults to the large alone. MALLOC_TRIM_THRESHOLD_=0 treats both alike.
import { Catalog } from '../dist/core/catalog.js'
import { FrameType } from '../dist/core/frames.js'
import { loadCore } from '../dist/core/load.js'
import { matchPattern } from '../dist/core/patterns.js'
import { settingsFor } from '../dist/core/settings.js'
import { defaultLimits } from '../dist/base/limits.js'

const REPEATS = 7
const TIMEOUT_MS = 60_000
const core = loadCore()
const settings = settingsFor(defaultLimits(TIMEOUT_MS), { timeout: TIMEOUT_MS, memoryBytes: 2 ** 30 })

const record = {
  type: 'object',
  properties: {
    id: { type: 'integer', minimum: 0 },
    name: { type: 'string', maxLength: 40 },
    state: { enum: ['open', 'closed'] },
    tags: { type: 'array', items: { type: 'string' } },
  },
  required: ['id', 'name'],
  additionalProperties: false,
}
const self = { $ref: '#' }
const anyJson = {
  anyOf: [
    { type: ['string', 'number'] },
    { type: 'array', items: self },
    { type: 'object', additionalProperties: self },
  ],
}

/** @param {number} id */
const recordText = (id) => `{"id":${id},"name":"Product ${id}","state":"open","tags":["new","sale"]}`

/** @type {{ name: string, schema: object, entry(id: number): string, brackets?: string, last?: string }[]} */
const CASES = [
  { name: 'records', schema: { items: record }, entry: recordText },
  { name: 'records, the last one wrong', schema: { items: record }, entry: recordText, last: '{"id":-1}' },
  { name: 'uniqueItems, records', schema: { items: record, uniqueItems: true }, entry: recordText },
  { name: 'uniqueItems, strings', schema: { uniqueItems: true }, entry: (id) => `"item-${id}"` },
  { name: 'uniqueItems, numbers', schema: { uniqueItems: true }, entry: (id) => `${id}` },
  { name: 'a recursive union', schema: anyJson, entry: recordText },
  {
    name: 'unevaluatedProperties, one object',
    schema: { unevaluatedProperties: { type: 'boolean' } },
    entry: (id) => `"key-${id}":true`,
    brackets: '{}',
  },
]

/**
 * @param {(typeof CASES)[number]} shape
 * @param {number} bytes
 */
function callText({ entry, brackets = '[]', last }, bytes) {
  // Ids of one width, so that ten times the bytes are ten times the entries.
  const firstId = 10_000_000
  const count = Math.round(bytes / (entry(firstId).length + 1))
  const entries = Array.from({ length: count }, (_, index) => entry(firstId + index))
  if (last) entries.push(last)
  return `tool\n${brackets[0]}${entries.join(',')}${brackets[1]}`
}

function cpuMs() {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

/**
 * The best of several runs, in milliseconds.
 * @param {(typeof CASES)[number]} shape
 * @param {number} bytes
 */
function time(shape, bytes) {
  const catalog = new Catalog([{ id: 'tool', name: 'tool', input: shape.schema }]).compiledBy(core)
  const text = callText(shape, bytes)
  let best = Infinity
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    /** @type {number | undefined} */
    let verdict
    const gate = core.openGate(catalog, settings, (type) => (verdict ??= type), matchPattern)
    const start = cpuMs()
    gate.feed(FrameType.GUEST_CALL, 1, 0, text)
    best = Math.min(best, cpuMs() - start)
    gate.free()
    if (verdict !== (shape.last ? FrameType.GATE_COMPLAINT : FrameType.GATE_CALL))
      throw new Error(`Wrong verdict: ${shape.name}`)
  }
  return best
}

/** @param {string[]} cells */
const printRow = ([name = '', ...figures]) =>
  console.log(name.padEnd(34) + figures.map((cell) => cell.padStart(10)).join(''))

printRow(['', '1 MB', '10 MB', 'ratio'])
for (const shape of CASES) {
  const small = time(shape, 1e6)
  const large = time(shape, 1e7)
  printRow([shape.name, `${small.toFixed(1)} ms`, `${large.toFixed(1)} ms`, (large / small).toFixed(1)])
}
