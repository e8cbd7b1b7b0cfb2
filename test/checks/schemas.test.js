// What an output schema adds to the checks of fields and values.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'
import { answer, documentOf, listen, operation, parameter, replying } from '../sources/openapi/support.js'

const object = (properties) => ({ type: 'object', properties })
const outputSchema = {
  type: 'array',
  items: { $ref: '#/$defs/parcel' },
  $defs: {
    parcel: {
      allOf: [
        object({ tracking: { anyOf: [{ $ref: '#/$defs/tracking' }, { type: 'null' }] } }),
        object({ fee: { type: 'number' }, parts: { $ref: '#' } }),
      ],
    },
    tracking: object({ state: { enum: ['sent', 'held', 'lost'] }, eta: { type: 'string' } }),
  },
}
const parcels = { outputSchema, readOnly: true, execute: () => [{ tracking: { state: 'held' } }] }
const { tool } = createCodeMode({ tools: { parcels } })
const warningsOf = async (callback) =>
  (await tool.execute({ code: `return (await external_parcels()).map((p) => ${callback})` })).warnings

test('a declared field or value that the data lacks gets no warning', async () => {
  for (const callback of [
    '[p.fee ?? 0, p.tracking.eta, p.parts]',
    "p.tracking.state === 'lost'",
    "p.tracking.state === 'lost' || p.tracking.state === 'stolen'",
  ])
    assert.equal(await warningsOf(callback), undefined, callback)
})

test('a field that is declared at another place is still a guess', async () => {
  assert.match((await warningsOf('p.state')).join(), /Did you mean `tracking.state`/)
})

test('a comparison with no declared value names those that are', async () => {
  assert.match(
    (await warningsOf("p.tracking.state === 'delayed'")).join(),
    /"delayed".* "sent", "held", "lost"/,
  )
})

test('the joined pages of an API are checked as one reply', async (t) => {
  const baseUrl = await listen(t, ({ url }, response) =>
    url.includes('page=2')
      ? answer(response, 200, [{ cents: 2 }])
      : answer(response, 200, [{ cents: 1 }], { link: '</fees?page=2>; rel="next"' }),
  )
  const get = operation('listFees', {
    parameters: [parameter('page', 'query')],
    ...replying({ type: 'array', items: object({ cents: { type: 'number' }, tax: { type: 'number' } }) }),
  })
  const tools = await toolsFromOpenApi(documentOf({ '/fees': { get } }), { baseUrl })
  const code =
    'return (await external_listFees.all()).map((fee) => [fee.cents, fee.tax ?? 0, fee.amount ?? 0])'
  const { result, warnings } = await createCodeMode({ tools }).tool.execute({ code })
  assert.equal(result.length, 2)
  assert.match(warnings.join('\n'), /^Line 1 reads `amount`.* are cents\.$/)
})
