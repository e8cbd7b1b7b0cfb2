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
      return [c.nickname ?? 'friend', (await external_invoice()).memo]`)
    assert.deepEqual(outcome, { success: true, result: ['friend', null], logs: [], written: [] })
  })

  test('a NaN is refused in a write, and only in the call that has it', async () => {
    const { result, written } = await attempt(`
      await external_echo({ n: 0 / 0 })
      await external_mail({ n: 1 })
      await external_nothing({ n: 0 / 0 }).catch(() => {})
      await external_mail({ n: 2 })
      return external_mail({ lines: [{ price: 0 / 0 }] }).catch((error) => error.message)`)
    assert.match(result, /^mail did not run: its arguments have NaN at lines\[0\]\.price/)
    assert.deepEqual(written, [{ n: 1 }, { n: 2 }])
  })

  test('a guessed column is held against its own file', async () => {
    const { warnings } = await attempt(`await external_customers()
      const orders = parseCsv('id,customer_id\\n1,c1')
      const people = parseCsv('id,Name (full)\\nc1,Ada')
      return [orders[0].customer_id, people[0].customer_id]`)
    assert.deepEqual(warnings, [
      'Line 4 reads `customer_id`, which the data from parseCsv on line 3 does not have. The fields there are id, Name (full).',
    ])
  })

  test("the program's own errors are counted where a loop hides them", async () => {
    const { result, warnings } = await attempt(`const [c] = await external_customers()
      for (const n of [1, 2, 3]) try {
        c.firstName.toUppercase()
      } catch {}
      const all = await Promise.allSettled([1, 2].map(async (n) => (await external_echo({ n })).n.trim()))
      for (const n of [1]) await external_echo({ n }).then(() => missing).catch(() => {})
      return all.length`)
    assert.equal(result, 2)
    assert.match(warnings[0], /^The `catch` on line 4 hid 3 errors .* on line 3, TypeError: .*not a function/)
    assert.match(warnings[1], /^`Promise.allSettled` hid 2 errors .* on line 5, TypeError/)
    assert.match(warnings[2], /^A `.catch\(\)` hid an error .*ReferenceError: .*missing/)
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
