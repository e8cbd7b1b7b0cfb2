import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { scope, type } from 'arktype'
import { createCodeModeTypes, createTool } from 'codemode-isolate'
import * as v from 'valibot'
import { z } from 'zod'
import * as mini from 'zod/mini'
import { z as z3 } from 'zod/v3'
import { failureOf, resultOf } from '../support/code-mode.js'

const ISO = '2024-02-29T10:00:00.000Z'
const DAY = new Date(ISO)

function zodSchemas(zod) {
  const tree = zod.object({ at: zod.date(), children: zod.array(zod.lazy(() => tree)) })
  return {
    order: (double) =>
      zod.object({
        count: zod.number().max(9).describe('How many').transform(double),
        unit: zod.string().default('kg'),
      }),
    tree,
    natives: zod.object({
      big: zod.bigint(),
      set: zod.set(zod.date()),
      map: zod.map(zod.number(), zod.string()),
    }),
    union: zod.array(
      zod.discriminatedUnion('kind', [
        zod.object({ kind: zod.literal('text'), value: zod.string() }),
        zod.object({ kind: zod.literal('day'), value: zod.date().nullable() }),
      ]),
    ),
  }
}

const miniTree = mini.object({ at: mini.date(), children: mini.array(mini.lazy(() => miniTree)) })
const valibotTree = v.object({ at: v.date(), children: v.array(v.lazy(() => valibotTree)) })

const LIBRARIES = {
  'zod 4': zodSchemas(z),
  'zod 3': zodSchemas(z3),
  'zod/mini': {
    order: (double) =>
      mini.object({
        count: mini.pipe(mini.number().check(mini.lte(9), mini.describe('How many')), mini.transform(double)),
        unit: mini._default(mini.string(), 'kg'),
      }),
    tree: miniTree,
    natives: mini.object({
      big: mini.bigint(),
      set: mini.set(mini.date()),
      map: mini.map(mini.number(), mini.string()),
    }),
  },
  valibot: {
    order: (double) =>
      v.object({
        count: v.pipe(v.number(), v.maxValue(9), v.description('How many'), v.transform(double)),
        unit: v.optional(v.string(), 'kg'),
      }),
    tree: valibotTree,
    natives: v.object({ big: v.bigint(), set: v.set(v.date()), map: v.map(v.number(), v.string()) }),
    union: v.array(
      v.variant('kind', [
        v.object({ kind: v.literal('text'), value: v.string() }),
        v.object({ kind: v.literal('day'), value: v.nullable(v.date()) }),
      ]),
    ),
  },
  arktype: {
    order: (double) =>
      type({ count: type('number <= 9').describe('How many').pipe(double), unit: "string = 'kg'" }),
    tree: scope({ tree: { at: 'Date', children: 'tree[]' } }).export().tree,
    union: type({ kind: "'text'", value: 'string' }).or({ kind: "'day'", value: 'Date | null' }).array(),
  },
}

/** What the tool gets when a program sends `source`. */
async function received(inputSchema, source) {
  let input
  const tools = [createTool({ id: 'take', inputSchema, execute: (value) => void (input = value) })]
  await resultOf({ tools }, `await external_take(${source}); return 0`)
  return input
}

const refusal = (inputSchema, source) =>
  failureOf({ tools: { take: { inputSchema, execute: assert.fail } } }, `await external_take(${source})`)
const declared = (schemas) => createCodeModeTypes({ tools: { take: { ...schemas, execute() {} } } })

for (const [name, { order, tree, natives, union }] of Object.entries(LIBRARIES)) {
  describe(name, () => {
    test('defaults apply, and a transform runs once', async () => {
      let runs = 0
      const schema = order((n) => (runs++, n * 2))
      assert.deepEqual(await received(schema, '{ count: 4 }'), { count: 8, unit: 'kg' })
      assert.equal(runs, 1)
    })

    test("the model is shown the input side, and a refusal has the core's words", async () => {
      const inputSchema = order(String)
      assert.match(declared({ inputSchema }), /How many[^]*count: number[^]*unit\?: string/)
      assert.doesNotMatch(declared({ outputSchema: inputSchema }), /count: number/)
      const { message, statuses } = await refusal(inputSchema, '{ count: 50 }')
      assert.deepEqual([message, statuses], ['take: /count must be <= 9, got 50', ['invalid']])
    })

    test('a date is an ISO string, at any depth of a recursive schema', async () => {
      const source = `{ at: new Date('${ISO}'), children: [{ at: '${ISO}', children: [] }] }`
      assert.deepEqual(await received(tree, source), { at: DAY, children: [{ at: DAY, children: [] }] })
      assert.doesNotMatch(declared({ inputSchema: tree, outputSchema: tree }), /unknown|~revive/)
      for (const at of ['next week', '2023-02-30']) {
        assert.match(
          (await refusal(tree, `{ at: '${at}', children: [] }`)).message,
          new RegExp(`/at .*${at}`),
        )
      }
    })

    if (natives) {
      test('BigInt, Set and Map arrive as themselves', async () => {
        const source = `{ big: 2n ** 70n, set: new Set([new Date('${ISO}')]), map: new Map([[1, 'one']]) }`
        const expected = { big: 2n ** 70n, set: new Set([DAY]), map: new Map([[1, 'one']]) }
        assert.deepEqual(await received(natives, source), expected)
        assert.doesNotMatch(declared({ inputSchema: natives, outputSchema: natives }), /unknown/)
      })
    }

    if (union) {
      test('only the branch that wants a date gets one', async () => {
        const items = [
          { kind: 'text', value: ISO },
          { kind: 'day', value: ISO },
          { kind: 'day', value: null },
        ]
        const values = (await received(union, JSON.stringify(items))).map((item) => item.value)
        assert.deepEqual(values, [ISO, DAY, null])
      })
    }
  })
}

test("arktype's BigInt, Set and Map arrive as themselves", async () => {
  const input = await received(
    type({ big: 'bigint', set: 'Set', map: 'Map' }),
    `{ big: 5, set: [1], map: { a: 1 } }`,
  )
  assert.deepEqual(input, { big: 5n, set: new Set([1]), map: new Map([['a', 1]]) })
})

test('recursion through a Set, and a Map with objects for keys', async () => {
  for (const zod of [z, z3]) {
    const node = zod.object({ at: zod.date(), next: zod.set(zod.lazy(() => node)) })
    const input = await received(node, `{ at: '${ISO}', next: [{ at: '${ISO}', next: [] }] }`)
    assert.deepEqual(input, { at: DAY, next: new Set([{ at: DAY, next: new Set() }]) })
    const pairs = zod.map(zod.date(), zod.bigint())
    assert.deepEqual(await received(pairs, `new Map([[new Date('${ISO}'), 1n]])`), new Map([[DAY, 1n]]))
    assert.deepEqual(await received(pairs, 'new Map()'), new Map())
  }
})

test("the tool's own validator has the last word", async () => {
  const schema = z.object({
    n: z.coerce.number(),
    word: z.string().trim().max(2),
    code: z.string().regex(/^ab$/i),
  })
  assert.deepEqual(await received(schema, `{ n: '5', word: ' hi ', code: 'AB' }`), {
    n: 5,
    word: 'hi',
    code: 'AB',
  })
  const even = z.object({ n: z.number().refine((n) => n % 2 === 0, 'must be even') })
  assert.equal((await refusal(even, '{ n: 3 }')).message, 'take: /n must be even, got 3')
})

test('an asynchronous refinement runs once', async () => {
  for (const zod of [z, z3]) {
    let runs = 0
    assert.equal(
      await received(
        zod.string().refine(async () => ++runs),
        '"a"',
      ),
      'a',
    )
    assert.equal(runs, 1)
  }
  const never = v.pipeAsync(
    v.string(),
    v.checkAsync(async () => false, 'is taken'),
  )
  assert.equal((await refusal(never, '"a"')).message, 'take: is taken, got "a"')
})

test('a preprocessor gets what the program sent', async () => {
  for (const zod of [z, z3]) {
    const schema = zod.object({ at: zod.preprocess((day) => new Date(`${day}T10:00Z`), zod.date()) })
    assert.deepEqual(await received(schema, `{ at: '2024-02-29' }`), { at: DAY })
  }
})

test('a validator that throws refuses the call', async () => {
  const failure = await refusal(
    z.string().transform((text) => JSON.parse(text)),
    '"{"',
  )
  assert.deepEqual([failure.name, failure.statuses], ['ValidationError', ['invalid']])
})

test('with a JSON Schema the tool gets the arguments as sent', async () => {
  const schema = { type: 'object', properties: { n: { type: 'number', default: 3 } } }
  assert.deepEqual(await received(schema, ''), {})
  assert.match((await refusal(schema, '{ n: "3" }')).message, /^take: \/n must be/)
  const written = z.toJSONSchema(z.object({ n: z.number() }))
  assert.match((await refusal(written, '{ n: 1, extra: 2 }')).message, /extra/)
})

test('a reply is checked against either kind of output schema', async () => {
  for (const outputSchema of [z.object({ n: z.number() }), { properties: { n: { type: 'number' } } }]) {
    const tools = { bad: { outputSchema, execute: async () => ({ n: 'one' }) } }
    const failure = await failureOf({ tools }, 'await external_bad()')
    assert.deepEqual([failure.name, failure.statuses], ['ValidationError', ['error']])
    assert.match(failure.message, /bad: .*\/n/)
  }
  const outputSchema = z.object({ at: z.date(), n: z.number().transform((n) => n + 1) })
  const tools = { good: { outputSchema, execute: () => ({ at: DAY, n: 1 }) } }
  assert.deepEqual(await resultOf({ tools }, 'return external_good()'), { at: ISO, n: 2 })
})

test('dates are found under patterned keys and instanceof', async () => {
  const schema = z.looseRecord(z.string().regex(/^at/), z.instanceof(Date))
  assert.deepEqual(await received(schema, `{ at1: '${ISO}', text: '${ISO}' }`), { at1: DAY, text: ISO })
})

test('a tool whose input is void can be called', async () => {
  for (const schema of [z.void(), z3.void(), mini.undefined(), v.void()])
    assert.deepEqual(await received(schema, ''), {})
})

test("arktype's own refusal names the path once", async () => {
  const schema = type({ n: type('number').narrow((n, context) => n > 5 || context.mustBe('large')) })
  assert.match((await refusal(schema, '{ n: 1 }')).message, /^take: \/n must be large/)
})

test('a BigInt default is shown as text, and reaches the tool as it is', async () => {
  const schemas = [
    z.object({ n: z.bigint().default(5n) }),
    z3.object({ n: z3.bigint().default(5n) }),
    mini.object({ n: mini._default(mini.bigint(), 5n) }),
    v.object({ n: v.optional(v.bigint(), 5n) }),
  ]
  for (const inputSchema of schemas) {
    assert.match(createCodeModeTypes({ tools: { take: { inputSchema, execute() {} } } }), /@default "?5/)
    assert.deepEqual(await received(inputSchema, '{}'), { n: 5n })
  }
})

test('a reply that passes its schema as JSON passes under a library schema too', async () => {
  const reply = () => ({
    day: DAY,
    text: DAY,
    id: 2n ** 64n,
    tags: new Set(['a']),
    counts: new Map([['a', 1]]),
    price: { toJSON: () => '1.50' },
    mean: NaN,
  })
  const withZod = (zod) =>
    zod.object({
      day: zod.date(),
      text: zod.string(),
      id: zod.string(),
      tags: zod.array(zod.string()),
      counts: zod.record(zod.string(), zod.number()),
      price: zod.string(),
      mean: zod.nullable(zod.number()),
    })
  const schemas = [
    ...[z, z3, mini, v].map(withZod),
    withZod(z).refine(async () => true),
    type({
      day: 'Date',
      text: 'string',
      id: 'string',
      tags: 'string[]',
      counts: 'object',
      price: 'string',
      mean: 'number | null',
    }),
  ]
  const expected = {
    day: ISO,
    text: ISO,
    id: '18446744073709551616',
    tags: ['a'],
    counts: { a: 1 },
    price: '1.50',
    mean: null,
  }
  for (const outputSchema of schemas) {
    const tools = {
      good: { outputSchema, execute: reply },
      bad: { outputSchema, execute: () => ({ ...reply(), id: 1 }) },
    }
    const [good, bad] = await resultOf(
      { tools },
      'return [await external_good(), await external_bad().catch((e) => e.message)]',
    )
    assert.deepEqual(good, expected)
    assert.match(bad, /^bad: the tool ran, but [^/]*\/id [^/]*$/)
  }
})
