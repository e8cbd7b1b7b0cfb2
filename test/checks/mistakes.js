// The checks that need no compiler, as a model meets them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { z } from 'zod'

const object = (properties, more) => ({ type: 'object', properties, ...more })
const CUSTOMERS = [{ firstName: 'Ada', tracking: { state: 'late' } }]

export function testMistakes({ run }) {
  async function attempt(code, config) {
    const written = []
    const execute = (input) => void written.push(input)
    const tools = {
      customers: { readOnly: true, execute: () => CUSTOMERS },
      echo: { readOnly: true, execute: (input) => input },
      logs: { readOnly: true, execute: () => 'x is undefined' },
      mail: { execute },
      edit: { inputSchema: object({ path: {}, dryRun: {} }), execute },
      open: { inputSchema: object({ dryRun: {} }, { additionalProperties: true }), execute },
      refund: { inputSchema: z.object({ amountCents: z.number().optional() }), execute },
      invoice: {
        outputSchema: z.object({ id: z.number(), memo: z.string().optional() }),
        execute: () => ({ id: 1 }),
      },
    }
    return { ...(await run(code, { tools, ...config })), written }
  }

  test('a respelt key is refused, even where the validator would drop it', async () => {
    const { result, written } = await attempt(`
      const calls = await Promise.allSettled([external_edit({ dry_run: true }), external_refund({ 'amount-cents': 5 })])
      return calls.map(({ reason }) => reason.name + ': ' + reason.message)`)
    assert.match(result[0], /^ValidationError: edit: \/dry_run .* "dryRun"/)
    assert.match(result[1], /^ValidationError: refund: .* "amountCents"/)
    assert.deepEqual(written, [])
  })

  test('another unknown key gets one warning, unless the schema invites it', async () => {
    const { warnings, written } = await attempt(`
      for (const n of [1, 2]) await external_edit({ paths: n })
      return external_open({ dry_run: 3 }).then(() => 1)`)
    assert.deepEqual(warnings, [
      'edit: /paths is not a key of its input, so it probably had no effect. Did you mean "path"?',
    ])
    assert.equal(written.length, 3)
  })

  test('unknown keys can all be refused, or all allowed', async () => {
    const refused = await attempt('await external_edit({ paths: 1 })', {
      checks: { unknownArguments: 'refuse' },
    })
    assert.deepEqual([refused.error.name, refused.written], ['ValidationError', []])
    const allowed = await attempt('await external_edit({ dry_run: 1 }); return 1', {
      checks: { unknownArguments: 'allow' },
    })
    assert.deepEqual([allowed.warnings, allowed.written], [undefined, [{ dry_run: 1 }]])
  })

  const greeting =
    'const [c] = await external_customers()\nawait external_mail({ body: `Hi ${c.first_name}` }); return 1'

  test('"Hi undefined" is not sent, and the outcome shows the real field', async () => {
    const { error, warnings, shapes, written } = await attempt(greeting)
    assert.deepEqual([error.name, error.line, written], ['ValidationError', 2, []])
    assert.match(warnings[0], /^Line 2 reads `first_name`.* Did you mean `firstName`\?/)
    assert.deepEqual(shapes, { external_customers: '{ firstName: string; tracking: { state: string } }[]' })
  })

  test('each check can be turned off', async () => {
    const outcome = await attempt(greeting, { checks: { text: false, fields: false } })
    assert.deepEqual(outcome, { success: true, result: 1, logs: [], written: [{ body: 'Hi undefined' }] })
    assert.equal((await attempt(greeting, { learnShapes: false })).shapes, undefined)
  })

  test('a word passes when the program, a reply or the engine wrote it, and in a read', async () => {
    const { error, written } = await attempt(`
      await external_mail({ body: 'NaN in the totals' })
      try { [][0].x } catch (e) { await external_mail({ body: e.message }) }
      await external_mail({ body: await external_logs() })
      await external_echo({ text: String({}) })`)
    assert.deepEqual([error, written.length], [undefined, 3])
  })

  test('a probe and a declared field get no warning, and a success no shapes', async () => {
    const outcome = await attempt(`
      const [c] = await external_customers()
      if (c.next) return c.next.id
      return [c.first_name ?? 'friend', (await external_invoice()).memo]`)
    assert.deepEqual(outcome, { success: true, result: ['friend', null], logs: [], written: [] })
  })

  test('a run that is stopped from outside has shapes too', async () => {
    const { error, shapes } = await attempt('await external_customers(); for (;;);', {
      limits: { cpuTimeMs: 500 },
    })
    assert.equal(error.name, 'TimeoutError')
    assert.match(shapes.external_customers, /firstName/)
  })

  test("caught failures are counted, and an error's plain fields reach the outcome", async () => {
    const get = {
      readOnly: true,
      execute: ({ n }) =>
        n < 2 ? n : Promise.reject(Object.assign(new Error('slow down'), { status: 429 })),
    }
    const caught = await run(
      'await Promise.allSettled([0, 1, 2, 3, 4].map((n) => external_get({ n }))); return 1',
      { tools: { get } },
    )
    assert.match(caught.warnings.join(), /3 of 5 .*slow down/)
    assert.equal((await run('await external_get({ n: 2 })', { tools: { get } })).error.status, 429)
  })
}
