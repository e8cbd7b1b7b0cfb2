// Which writes are refused for a word such as `undefined`, judged by what the tool got.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { z } from 'zod'

/** In `code`, `send(text)` writes, `x` is undefined, and `log` is a line that a tool gave. */
async function attempt(code, checks) {
  const sent = []
  const tools = {
    log: { readOnly: true, execute: () => 'sensor 7 reported NaN at noon' },
    send: { execute: ({ text }) => void sent.push(text) },
    pay: {
      inputSchema: z.object({ cents: z.coerce.number() }),
      execute: ({ cents }) => void sent.push(cents),
    },
  }
  const head = 'const send = (text) => external_send({ text }), log = await external_log(); let x\n'
  const outcome = await createCodeMode({ tools, checks }).tool.execute({ code: `${head}${code}\nreturn 1` })
  return { ...outcome, sent }
}

const REFUSED = {
  'a typeof test': "if (typeof x === 'undefined') await send(`Hi ${x}`)",
  'a test by a constant': "const NONE = 'undefined'; if (typeof x === NONE) await send(`Hi ${x}`)",
  'a test by a list': "if (['undefined', 'null'].includes(typeof x)) await send(`Hi ${x}`)",
  'a case': "switch (typeof x) { case 'undefined': await send(`Hi ${x}`) }",
  'a pattern': 'if (!/undefined/.test(log)) await send(`Hi ${x}`)',
  'a log entry': "console.log('undefined'); await send(`Hi ${x}`)",
  'the word in another sentence': "const note = 'the total is undefined'; await send(`Hi ${x}`)",
  'the word in a reply that is not quoted': 'await send(`Mean: ${0 / 0}`)',
  'the word joined to others': 'await send(`INV${x}kg`)',
  'an infinity': 'await send(`${1 / 0}%`)',
  'a formatted infinity': "await send(new Intl.NumberFormat('en').format(1 / 0))",
  'an invalid date': 'await send(`Due ${new Date(x)}`)',
  'a map': 'await send(`${new Map()}`)',
  'a method': "await send(`${'a'.trim}`)",
  'a date as a value': 'await send(new Date(x))',
  'a number in JSON text': 'await send("Data: " + JSON.stringify({ rows: [{ mean: 0 / 0 }] }, null, 2))',
  'a number in a table': 'await send(toCsv([{ mean: 0 / 0 }]))',
  'a test by a function':
    "function kind(v) { return typeof v } if (kind(x) !== 'string') await send(`Hi ${x}`)",
  'a number in a map': 'await send(new Map([[1, -1 / 0]]))',
  'a number that the validator would make 0': 'await external_pay({ cents: x * 100 })',
}
for (const [title, code] of Object.entries(REFUSED))
  test(`refused: ${title}`, async () => {
    const { error, sent } = await attempt(code)
    assert.deepEqual([error?.name, sent], ['ValidationError', []])
  })

const PASSED = {
  'the way that the refusal names': ["await send(`Hi ${x ?? 'undefined'}`)", 'Hi undefined'],
  'a sentence of the program': ["await send('The Infinity Pool ' + 'opens')", 'The Infinity Pool opens'],
  'a type that is printed': ['await send(`It is ${typeof x}`)', 'It is undefined'],
  'a key': ['await send(Object.keys({ NaN: 1 }).join())', 'NaN'],
  'a constant that is printed': ['await send(`To ${Infinity}`)', 'To Infinity'],
  'JSON that has no NaN, after one that has': [
    'JSON.stringify([NaN]); await send(JSON.stringify([null, 1]))',
    '[null,1]',
  ],
  'a list in one string': ["await send('Ban ' + 'eval NaN with'.split(' ')[1])", 'Ban NaN'],
  'a reply that is cut short': ['await send(`> ${log.slice(0, 23)}`)', '> sensor 7 reported NaN a'],
  'a reply inside JSON': [
    'await send(JSON.stringify([log, null], null, 1).length + log.slice(8))',
    '43 reported NaN at noon',
  ],
}
for (const [title, [code, text]] of Object.entries(PASSED))
  test(`passed: ${title}`, async () => {
    const { error, warnings, sent } = await attempt(code)
    assert.deepEqual([error, warnings, sent], [undefined, undefined, [text]])
  })

test('a refusal that the program catches excuses no later write, and can be passed on', async () => {
  const { sent } = await attempt(`let last
    for (const n of [1, 2]) await send('Hi ' + x).catch((error) => (last = error))
    await send('Failed: ' + last.message)`)
  assert.equal(sent.length, 1)
  assert.match(sent[0], /^Failed: send did not run/)
})

test('a word that may have come from the data gets a warning, and so does null', async () => {
  for (const [code, text] of [
    ["await send('Value: ' + log.split(' ')[3])", 'Value: NaN'],
    ["await send(atob('eCBpcyB1bmRlZmluZWQ='))", 'x is undefined'],
    ['await send(`Dear ${x ?? null},`)', 'Dear null,'],
  ]) {
    const { warnings, sent } = await attempt(code)
    assert.deepEqual(sent, [text])
    assert.match(warnings.join(), /^send was sent "/)
  }
})

test("on someone else's transport a NaN is refused too", async () => {
  const sent = []
  const transport = {
    requiresSandbox: false,
    run: ({ dispatch }) =>
      dispatch('pay', { cents: NaN }).catch(({ message }) => ({ success: true, result: message })),
  }
  const { tool } = createCodeMode({ tools: { pay: { execute: (input) => sent.push(input) } } }, transport)
  assert.match((await tool.execute({ code: 'await external_pay({ cents: 0 / 0 })' })).result, /NaN at cents/)
  assert.deepEqual(sent, [])
})

test('with the check off, a NaN arrives as null', async () => {
  assert.deepEqual((await attempt('await send(0 / 0)', { text: false })).sent, [null])
})
