// Our converter for the commonest zod schemas may decline any. What it writes must be what zod writes.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { z } from 'zod'
import * as mini from 'zod/mini'
import { convertPlainZod4 } from '../../dist/tools/schemas/zod4-plain.js'

const BASES = [
  () => z.string(),
  () => z.coerce.number(),
  () => z.int(),
  () => z.boolean(),
  () => z.array(mini.optional(mini.string().check(mini.minLength(1)))),
  () => z.enum(['b', 'a']),
  () => z.enum({ A: 'x', 1: 'y' }),
  () => z.array(z.string()),
  () => z.object({}),
]
const STEPS = [
  (schema) => schema.min?.(2),
  (schema) => schema.min?.(0),
  (schema) => schema.max?.(5),
  (schema) => schema.gt?.(2),
  (schema) => schema.lt?.(5),
  (schema) => schema.int?.(),
  (schema) => schema.strict?.(),
  (schema) => schema.optional(),
  (schema) => schema.default(3),
  (schema, at) => schema.describe(`text ${at}`),
  (schema) => z.array(schema),
  (schema) => z.object({ b: schema, 2: schema, constructor: z.string().optional() }),
]

function* derived(schema, steps) {
  yield schema
  if (steps === 0) return
  for (const step of STEPS) {
    const next = step(schema, steps)
    if (next) yield* derived(next, steps - 1)
  }
}

test('every chain of up to three common steps comes out as from zod, to the order of the keys', () => {
  let count = 0
  for (const schema of BASES.flatMap((base) => [...derived(base(), 3)])) {
    for (const io of ['input', 'output']) {
      assert.equal(JSON.stringify(convertPlainZod4(schema, io)), JSON.stringify(z.toJSONSchema(schema, { io })))
      count++
    }
  }
  assert.ok(count > 5000)
})

const tree = z.object({
  get children() {
    return z.array(tree)
  },
})
const older = z.string()
older._zod.version = { major: 4, minor: 5, patch: 0 }
const overridden = z.string()
overridden._zod.toJSONSchema = () => ({ type: 'number' })

for (const [name, schema] of Object.entries({
  'a format': z.email(),
  'a pattern': z.string().regex(/a/),
  'an exact length': z.array(z.string()).length(2),
  'a narrower integer': z.int32(),
  'a step': z.number().multipleOf(2),
  'an endless bound': z.number().max(Infinity),
  'a refinement': z.string().refine(Boolean),
  'a refined object': z.object({}).refine(Boolean),
  'a refined optional': z.string().optional().refine(Boolean),
  'a transform': z.string().transform(Number),
  'a title': z.string().meta({ title: 'a' }),
  'an id on what it was derived from': z.string().meta({ id: 'Name' }).min(1),
  'a default that is an object': z.array(z.string()).default([]),
  'a numeric enum': z.enum({ A: 1 }),
  'other properties': z.looseObject({}),
  'a __proto__ key': z.object({ ['__proto__']: z.string() }),
  'a cycle': tree,
  'its own JSON Schema': overridden,
  'a schema of zod 4.5': older,
})) {
  test(`${name} is left to zod, at any depth`, () => {
    for (const holder of [schema, z.object({ a: z.array(z.optional(schema)), b: z.string() })])
      assert.equal(convertPlainZod4(holder, 'input'), undefined)
  })
}
