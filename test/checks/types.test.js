import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, createCodeModeTypes, MemoryStore } from 'codemode-isolate'
import * as portable from 'codemode-isolate/quickjs'
import ts from 'typescript'
import { z } from 'zod'

const invoice = z.object({
  id: z.number(),
  state: z.enum(['sent', 'canceled']),
  amountDue: z.number(),
  payer: z.object({ name: z.string() }),
})
const INVOICES = [{ id: 1, state: 'sent', amountDue: 4, payer: { name: 'Ada' } }]
const line = {
  type: 'object',
  properties: { sku: { type: 'string' }, count: { type: 'number' } },
  required: ['sku'],
}
let calls = 0
const answering = (reply) => () => (calls++, reply)
const tools = {
  list: {
    readOnly: true,
    outputSchema: z.object({ invoices: z.array(invoice) }),
    execute: answering({ invoices: INVOICES }),
  },
  pay: {
    inputSchema: z.object({
      id: z.number(),
      via: z.enum(['card', 'bank']).optional(),
      note: z.string().optional(),
    }),
    execute: answering(1),
  },
  coerce: {
    inputSchema: z.object({ id: z.coerce.number(), mode: z.enum(['a']).catch('a') }),
    execute: answering(1),
  },
  order: {
    inputSchema: {
      type: 'object',
      properties: { lines: { type: 'array', items: line } },
      additionalProperties: false,
    },
    execute: answering(1),
  },
  any: { execute: answering({ id: 1 }) },
  ask: { requireApproval: true, execute: answering(1) },
}
const config = { tools, checks: { types: true } }
const { tool } = createCodeMode(config)
const LISTED = 'const { invoices } = await external_list(); const [first] = invoices\n'

const MISTAKES = {
  'await external_pay({ id: first.payer.name })': /\/id must be a number, and is a string/,
  "await external_pay({ id: 1, via: 'cash' })": /\/via must be "card" or "bank", and is "cash"/,
  'await external_pay({ note: `x` })': /\/id is required/,
  'await external_pay()': /\/id is required/,
  'await external_pay(first.id)': /the input must be an object, and is a number/,
  'for (const { state } of invoices) await external_pay({ id: state })': /\/id must be a number/,
  'invoices.map((i) => external_pay({ id: 1, note: i.payer }))': /\/note must be a string, and is an object/,
  'const lines = invoices.map((i) => ({ sku: i.id })); await external_order({ lines })':
    /\/lines\/0\/sku must be a string/,
  "await external_order({ lines: [{ sku: 'a', count: parseCsv('n')[0].n }] })":
    /\/lines\/0\/count must be a number/,
  'await external_order({ items: [] })': /\/items is not a key.* lines/,
  'await external_pays({ id: 1 })': /no tool external_pays\. The nearest is external_pay\./,
  'return first.amount_due': /Did you mean `amountDue`/,
  'return invoices.map(({ total }) => total)': /`total` is not a declared field.* amountDue/,
  'return invoices.filter((i) => i.payer.nam === "Ada")': /`nam`.* name/,
  'return first.amountDue.toUpperCase()': /`toUpperCase` is read from a number/,
  'return (await external_list()).map((i) => i.id)': /`map` is not a declared field.* invoices/,
  'for (const i of await external_list()) console.log(i)': /not an array.* invoices/,
  'return external_any().id': /missing `await`/,
  'return invoises.length': /Did you mean `invoices`/,
  'const total = 0; total += first.amountDue': /`total` is a constant/,
}

const WORKING = [
  "return external_coerce({ id: '5', mode: 'b' })",
  'const id: string = first.id as any; return external_pay({ id })',
  "let id = ''; id = JSON.parse('1'); const copy = id; return external_pay({ id: copy })",
  "const args = { id: 'x' }; args.id = 1; return external_pay(args)",
  "const pay = (id = '') => external_pay({ id }); return pay(1)",
  "const args = {}; args.id = 1; return external_pay({ ...args, via: ['card'][0] })",
  'return external_pay({ id: 1, note: new Date(0), extra: 1 })',
  'return [(first as any).extra, first.tax ?? 0, first.tax ? first.taxRate : 0]',
  "first.state = 'seen'; first.late = 1; return first.state === 'seen' && first.late",
  "for (const i of invoices) Object.assign(i, { f: () => 1, state: 'new' }); return [first.f(), invoices.filter((i) => i.state === 'new')]",
  "invoices.forEach((i) => { i['sta' + 'te'] = 'new' }); return first.state === 'new'",
  "return first.state === 'canceled' || first.state === 'cancelled' || first.state !== 'void'",
  'let r = await external_list(); r = r.invoices; return r.map((i) => i.id)',
  'const r = await external_list(); return Array.isArray(r) ? r.map(String) : r.map ? r.map(String) : 1',
  'const r = await external_list(); if (Array.isArray(r)) for (const i of r) console.log(i); return 1',
  'return new Date(2) - new Date(1) + Object.entries({}).length + invoices.find((i) => i.id).id',
  "try { await external_gone() } catch { return typeof external_lost === 'function' && external_lost() }",
  "try { await external_pay({ id: 'x' }) } catch { return external_pay({ id: 1 }) }",
  'const external_pay = (id) => id; return external_pay(1)',
  'invoices.sum = () => 1; firsts = 2; return invoices.sum() + firsts',
  '/// <reference path="/no/such/file.d.ts" />\nreturn 1',
]

test('a sure mistake stops the run before any call, at its line', async () => {
  for (const [code, pattern] of Object.entries(MISTAKES)) {
    calls = 0
    const { error } = await tool.execute({ code: LISTED + code })
    assert.deepEqual([error?.name, error?.line, calls], ['TypeCheckError', 2, 0], code)
    assert.match(error.message, pattern)
  }
})

test('a program that works is not refused, whatever TypeScript thinks of it', async () => {
  for (const code of WORKING)
    assert.equal((await tool.execute({ code: LISTED + code })).error, undefined, code)
})

test('the position is in the text as given, and five mistakes are shown', async () => {
  const { error } = await tool.execute({
    code: `Here:\r\n\`\`\`ts\r\n${"await external_pay({ id: 'x' })\r\n".repeat(7)}\`\`\``,
  })
  assert.deepEqual([error.line, error.column, error.message.match(/^Line/gm).length], [3, 26, 5])
  assert.match(error.snippet, /external_pay/)
  assert.equal((await tool.execute({ code: 'external_pay(1)' })).error.column, 14)
  assert.equal((await tool.execute({ code: 'return (' })).error.name, 'SyntaxError')
})

test('a check that does not end costs only its own run', async () => {
  const code = `${'<T>('.repeat(60)}1${')'.repeat(60)}`
  const stuck = createCodeMode({ ...config, timeout: 300 }).tool.execute({ code })
  const other = tool.execute({ code: 'return 1' })
  assert.match((await stuck).error.message, /checking the program/)
  assert.equal((await other).result, 1)
})

test('with a store, a refused retry loses nothing, and a resume is not checked again', async () => {
  const store = new MemoryStore()
  const mode = createCodeMode({ ...config, store, conversation: () => 'c' })
  const paid = "await saveValue('k', 1); await external_pay({ id: 1 });"
  const { runId } = await mode.tool.execute({ code: `${paid} throw 1` })
  calls = 0
  const refused = await mode.tool.execute({ code: `${paid} await external_pay(1)`, retryOf: runId })
  assert.equal(refused.error.name, 'TypeCheckError')
  const code = `${paid} await external_ask(); return loadValue('k')`
  const paused = await mode.tool.execute({
    code: `if (0 > 1) await external_any(); ${code}`,
    retryOf: refused.runId ?? runId,
  })
  const stricter = { ...tools, any: { ...tools.any, inputSchema: z.object({ id: z.number() }) } }
  const later = createCodeMode({ ...config, tools: stricter, store, conversation: () => 'c' })
  const resumed = await later.resume(paused.runId, { [paused.pending[0].callId]: true })
  assert.deepEqual([resumed.result, calls], [1, 1])
})

test('the entry without Node says where the check can be had', () => {
  assert.throws(() => portable.createCodeMode(config), /checks\.types .* from codemode-isolate,/)
})

test('with its globals, the declarations are all that an editor needs', () => {
  const files = {
    '/tools.d.ts': createCodeModeTypes({
      tools,
      store: new MemoryStore(),
      discovery: 'search',
      globals: true,
    }),
    '/program.ts': `export {}
      await new Promise((done) => setTimeout(done, 1))
      await saveValue(crypto.randomUUID(), toCsv(parseCsv(Buffer.from('', 'base64').toString('utf8'))))
      console.log(new URL('a').searchParams.get('b'), await searchTools('pay'), fetch)`,
  }
  const options = {
    strict: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ES2022,
    lib: ['lib.esnext.d.ts'],
    types: [],
    skipDefaultLibCheck: true,
  }
  const host = {
    ...ts.createCompilerHost(options),
    getSourceFile: (name, target) => ts.createSourceFile(name, files[name] ?? ts.sys.readFile(name), target),
  }
  const errors = ts.getPreEmitDiagnostics(ts.createProgram(Object.keys(files), options, host))
  assert.deepEqual(
    errors.map(({ messageText }) => messageText),
    ["Cannot find name 'fetch'."],
  )
  assert.doesNotMatch(createCodeModeTypes({ tools }), /parseCsv/)
})
