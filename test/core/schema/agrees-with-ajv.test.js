// Random schemas and values from a fixed seed. SCHEMA_ROUNDS=20000 makes it a long run.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import Ajv7 from 'ajv'
import Ajv2019 from 'ajv/dist/2019.js'
import Ajv2020 from 'ajv/dist/2020.js'
import { compile, DRAFT_2019, DRAFT_7 } from './support.js'

const ROUNDS = Number(process.env.SCHEMA_ROUNDS ?? 150)
const VALUES_PER_SCHEMA = 20
const KEYS = ['a', 'b', 'c', 'A', 'ab']
const SCALARS = [null, true, false, 0, 1, 2, -1, 1.5, 6, '', 'a', 'b', 'ab', 'a\0', '😀', '\ud800']
const TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object']

function generators(seed, draft) {
  const below = (limit) =>
    Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit)
  const pick = (list) => list[below(list.length)]
  const some = (min, max, make) => Array.from({ length: min + below(max - min + 1) }, make)
  const distinct = (list) => [...new Set(list)]
  const record = (keys, make) => Object.fromEntries(some(1, 3, () => [pick(keys), make()]))
  const names = () => distinct(some(1, 2, () => pick(KEYS)))

  function value(depth) {
    const kind = depth > 0 ? below(3) : 0
    if (kind === 0) return pick(SCALARS)
    const children = some(0, 3, () => value(depth - 1))
    return kind === 1 ? children : Object.fromEntries(children.map((child) => [pick(KEYS), child]))
  }

  /** `targets` are the definitions that it may refer to without making a cycle on one value. */
  function schema(depth, targets) {
    if (below(12) === 0) return below(3) > 0
    if (targets.length > 0 && below(6) === 0) return { $ref: `#/definitions/${pick(targets)}` }
    const same = () => schema(depth - 1, targets)
    const child = () => schema(depth - 1, ['first', 'second'])
    const leaves = [
      () => ({ type: below(2) ? pick(TYPES) : distinct(some(1, 3, () => pick(TYPES))) }),
      () => ({ enum: some(1, 12, () => value(1)) }),
      () => ({ const: value(1) }),
      () => ({ [pick(['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'])]: pick([0, 1, 1.5]) }),
      () => ({ multipleOf: pick([2, 3, 0.5]) }),
      () => ({ [pick(['min', 'max']) + pick(['Length', 'Items', 'Properties'])]: below(3) }),
      () => ({ pattern: pick(['^a', 'b$', '^.$']) }),
      () => ({ uniqueItems: true }),
      () => ({ required: names() }),
      () => ({ [draft === 7 ? 'dependencies' : 'dependentRequired']: record(KEYS, names) }),
    ]
    const branches = [
      () => ({ properties: record(KEYS, child) }),
      () => ({ properties: record(KEYS, child), additionalProperties: child() }),
      () => ({ patternProperties: record(['^a', 'b'], child) }),
      () => ({ propertyNames: child() }),
      () => ({ items: child() }),
      // These two stand alone because Ajv skips keywords after a tuple that is longer than the array, and lets
      // an empty array past a bare `contains` that an earlier array satisfied.
      () => ({
        allOf: [
          draft === 2020
            ? { prefixItems: some(1, 2, child), items: child() }
            : { items: some(1, 2, child), additionalItems: child() },
        ],
      }),
      () => ({
        allOf: [
          {
            contains: child(),
            ...(draft > 7 && below(2)
              ? { minContains: below(3), maxContains: 1 + below(2) }
              : { minItems: 1 }),
          },
        ],
      }),
      () => ({ [pick(['allOf', 'anyOf', 'oneOf'])]: some(1, 3, same) }),
      () => ({ not: same() }),
      () => ({ if: same(), then: same(), else: same() }),
      () => ({ [draft === 7 ? 'dependencies' : 'dependentSchemas']: record(KEYS, same) }),
    ]
    return Object.assign({}, ...some(1, 2, () => pick(depth > 0 && below(4) ? branches : leaves)()))
  }

  const document = () => ({
    allOf: [schema(3, ['first', 'second'])],
    definitions: { first: schema(2, ['second']), second: schema(2, []) },
  })
  return { value, document }
}

const DRAFTS = [
  { draft: 7, Ajv: Ajv7, declaration: { $schema: DRAFT_7 } },
  { draft: 2019, Ajv: Ajv2019, declaration: { $schema: DRAFT_2019 } },
  { draft: 2020, Ajv: Ajv2020, declaration: {} },
]

for (const { draft, Ajv, declaration } of DRAFTS) {
  test(`verdicts agree with Ajv's for draft ${draft}`, () => {
    const ajv = new Ajv({
      strict: false,
      validateSchema: false,
      meta: false,
      allErrors: true,
      code: { optimize: false },
    })
    // Ajv's tracking of evaluated properties throws on some schemas, so `unevaluated…` is left to the suite.
    ajv.opts.unevaluated = false
    const { value, document } = generators(draft, draft)
    const tally = { valid: 0, invalid: 0 }
    for (let round = 0; round < ROUNDS; round++) {
      const schema = document()
      const ours = compile({ ...declaration, ...schema })
      const theirs = ajv.compile(schema)
      for (let index = 0; index < VALUES_PER_SCHEMA; index++) {
        const data = value(3)
        const message = ours(data)
        if (theirs(data) !== (message === undefined) || message === '') {
          assert.fail(JSON.stringify({ round, schema, data, message }))
        }
        tally[message === undefined ? 'valid' : 'invalid']++
      }
      ajv.removeSchema(schema)
    }
    assert.ok(Math.min(tally.valid, tally.invalid) > (ROUNDS * VALUES_PER_SCHEMA) / 5, JSON.stringify(tally))
  })
}
