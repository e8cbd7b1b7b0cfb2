// Schemas that mean more, or something else, than they say as JSON Schema.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { declarationsOf, typeErrorsOf } from '../../../bench/lib/declarations.js'
import { failureOf, runProgram } from '../../support/code-mode.js'
import {
  answer,
  content,
  documentOf,
  INTEGER,
  object,
  offline,
  operation,
  ref,
  replying,
  served,
  STRING,
} from './support.js'

const taking = (schema, schemas, more) =>
  documentOf(
    { '/a': { post: operation('send', { requestBody: content(schema), ...more }) } },
    { components: { schemas } },
  )
const extending = (base, properties, more) => ({
  allOf: [base, object(properties, { required: Object.keys(properties) })],
  ...more,
})

async function assertSent(t, document, bodies) {
  const { tools, requests } = await served(t, document)
  const { error, warnings } = await runProgram(
    { tools },
    `for (const body of ${JSON.stringify(bodies)}) await external_send({ body }); return 1`,
  )
  assert.deepEqual(
    [error, warnings, requests.map(({ body }) => JSON.parse(body))],
    [undefined, undefined, bodies],
  )
  return tools
}

test('a base schema stands for its subtypes, each bound to its tag', async (t) => {
  const schemas = {
    Method: object(
      { kind: STRING },
      { required: ['kind'], discriminator: { propertyName: 'kind', mapping: { card: 'Card' } } },
    ),
    Card: extending(ref('Method'), { last4: STRING }),
    GiftCard: extending(ref('Card'), { from: STRING }),
    Bank: { allOf: [ref('Method'), object({ kind: { enum: ['bank'] }, iban: STRING })] },
    Split: extending(ref('Method'), { parts: { type: 'array', items: ref('Method') } }),
    Wrapped: { allOf: [ref('Method')], description: 'How to pay.' },
  }
  const card = { kind: 'card', last4: '1' }
  const gift = { kind: 'GiftCard', last4: '1', from: 'Ann' }
  const document = taking(
    object({
      method: { allOf: [ref('Method')], nullable: true },
      card: ref('Card'),
      wrapped: ref('Wrapped'),
    }),
    schemas,
  )
  const methods = [
    card,
    gift,
    { kind: 'bank', iban: 'a' },
    { kind: 'Split', parts: [card] },
    { kind: 'cash' },
  ]
  const tools = await assertSent(t, document, [
    ...methods.map((method) => ({ method })),
    { card: gift },
    { wrapped: card },
  ])
  assert.match(
    (await failureOf({ tools }, 'await external_send({ body: { method: { kind: "card" } } })')).message,
    /last4/,
  )
  assert.deepEqual(
    typeErrorsOf([`${declarationsOf(tools)}; external_send({ body: { method: ${JSON.stringify(gift)} } })`]),
    [],
  )
})

test("Swagger 2's discriminator has subtypes too, in replies as well", async () => {
  const pet = { $ref: '#/definitions/Pet' }
  const definitions = {
    Pet: object({ kind: STRING }, { discriminator: 'kind' }),
    Cat: extending(pet, { lives: INTEGER }, { 'x-ms-discriminator-value': 'cat' }),
  }
  const { tools } = await offline({
    swagger: '2.0',
    definitions,
    paths: { '/a': { get: { responses: { 200: { schema: pet } } } } },
  })
  assert.match(declarationsOf(tools), /Cat & \{ kind: "cat" \}[^]*lives: number/)
})

test('an enum of another type takes the type that is declared', async (t) => {
  const schema = object({
    flag: { type: 'string', enum: [true, false] },
    size: { type: 'integer', enum: ['1', '2'] },
    on: { type: 'boolean', enum: ['true'] },
    word: { type: 'integer', enum: ['low', 'high'] },
    tags: { type: 'array', items: STRING, enum: ['a', 7] },
    any: { type: 'string', enum: [] },
  })
  const tools = await assertSent(t, taking(schema), [
    { flag: 'true', size: 2, on: true, word: 'low', tags: ['a', '7'], any: 'x' },
  ])
  assert.match(
    (await failureOf({ tools }, 'await external_send({ body: { size: 3 } })')).message,
    /\/body\/size/,
  )
})

test('a record goes back with its read-only fields, which the model is not offered', async (t) => {
  const Item = object(
    { etag: { ...STRING, readOnly: true }, name: STRING },
    { additionalProperties: false, required: ['etag'] },
  )
  const document = taking(ref('Item'), { Item }, replying(ref('Item')))
  const { tools, requests } = await served(t, document, (_request, response) =>
    answer(response, 200, { etag: 'e', name: 'a' }),
  )
  const { warnings } = await runProgram(
    { tools },
    'await external_send({ body: { ...(await external_send({ body: {} })), name: "b" } })',
  )
  assert.deepEqual([requests[1].body, warnings], ['{"etag":"e","name":"b"}', undefined])
  assert.equal(declarationsOf(tools).match(/etag/g).length, 1)
  assert.match((await failureOf({ tools }, 'await external_send({ body: { other: 1 } })')).message, /other/)
})
