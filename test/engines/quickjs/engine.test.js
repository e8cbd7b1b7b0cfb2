// What we add to QuickJS, most of it through the offsets in lib/realms/quickjs-worker/layout.ts.
import assert from 'node:assert/strict'
import { after, describe, test } from 'node:test'
import { QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { fails, gives, prints, runProgram, testCases } from '../../support/cases.js'

const transport = new QuickJsCodeModeTransport({ memoryLimitMb: 16 })
after(() => transport.close())

const run = async (code, config, on = transport) => (await runProgram(on, code, config)).outcome

describe('rejections', () => {
  testCases(transport, [
    fails(
      'of an async function',
      'async function f() { throw new Error("lost") }\nf()\nreturn 1',
      'Error',
      'lost',
      1,
    ),
    fails(
      'after an await',
      '[1].forEach(async () => {\n await null\n null.x\n})\nreturn 1',
      'TypeError',
      'x',
      3,
    ),
    fails(
      'at the end of a chain',
      'Promise.reject(new Error("lost")).then(() => {})\nreturn 1',
      'Error',
      'lost',
    ),
    fails('beside a stack overflow', 'const f = async () => { f() }\nf()\nreturn 1', 'RangeError', 'stack'),
    gives('handled at once', 'Promise.reject(1).catch(() => {})\nreturn 1', 1),
    gives(
      'handled a call later',
      'const p = Promise.reject(7)\nawait external_echo()\nreturn p.catch((n) => n)',
      7,
    ),
    gives(
      'handled ones are not kept',
      'for (let i = 0; i < 200; i++) await Promise.reject(new Uint8Array(2 ** 20)).catch(() => {})\nreturn 1',
      1,
    ),
  ])
})

describe('memory', () => {
  const uncatchable = (name, body) =>
    fails(
      name,
      `try { ${body} } catch { return 1 } finally { console.log(2) }`,
      'MemoryLimitError',
      '16 MB',
      undefined,
      { logs: [] },
    )

  testCases(transport, [
    uncatchable(
      'separate blocks add up',
      'const all = []; for (let i = 0; i < 17; i++) all.push(new Uint8Array(2 ** 20))',
    ),
    uncatchable('a growing array', 'const all = []; for (;;) all.push(0)'),
    uncatchable('more than can be addressed', 'new ArrayBuffer(2 ** 31 - 1)'),
    gives(
      'most of the limit can be used',
      'return new Uint8Array(14 * 2 ** 20).fill(1).length',
      14 * 2 ** 20,
    ),
    gives(
      'large cyclic garbage is collected',
      'for (let i = 0; i < 200; i++) { const node = { data: new Uint8Array(2 ** 20) }; node.self = node }\nreturn 1',
      1,
    ),
  ])

  test('a reply that does not fit', async () => {
    const big = { execute: () => 'x'.repeat(12 * 2 ** 20) }
    const { error } = await run('try { await external_big() } catch {}', { tools: { big } })
    assert.equal(error.name, 'MemoryLimitError')
  })

  test('the smallest limit holds, though QuickJS insists on a larger memory', async (t) => {
    const small = new QuickJsCodeModeTransport({ memoryLimitMb: 8 })
    t.after(() => small.close())
    assert.equal((await run('return new Uint8Array(6e6).length', {}, small)).result, 6e6)
    assert.equal((await run('return new Uint8Array(9e6).length', {}, small)).error.name, 'MemoryLimitError')
  })
})

describe('stack', () => {
  const caught = (name, body) =>
    gives(name, `try { ${body} } catch (e) { return e.message }`, 'stack overflow')

  testCases(transport, [
    caught('through a builtin', '(function f() { [0].map(f) })()'),
    caught('in JSON.parse', 'JSON.parse("[".repeat(1e6))'),
    caught('in the parser', 'eval("!".repeat(1e6))'),
    caught('in a regex', 'new RegExp("(?:".repeat(1e6))'),
    caught('in flat', 'const a = []; a[0] = a; a.flat(Infinity)'),
    gives(
      'is a RangeError',
      'try { (function f() { f() })() } catch (e) { return e instanceof RangeError }',
      true,
    ),
  ])

  test('maxStackSizeBytes sets the depth', async () => {
    const depthWith = async (maxStackSizeBytes) => {
      const own = new QuickJsCodeModeTransport({ maxStackSizeBytes })
      const { result } = await run(
        'let n = 0\ntry { (function f() { n++; f() })() } catch { return n }',
        {},
        own,
      )
      await own.close()
      return result
    }
    const [least, most] = await Promise.all([2 ** 14, 2 ** 24].map(depthWith))
    assert.ok(least > 20 && least < 200, `${least}`)
    assert.ok(most > 50_000, `${most}`)
  })
})

describe('a warm worker', () => {
  test('keeps nothing of the last run, however that ended', async () => {
    const spoil =
      'globalThis.left = 1; Array.prototype.map = 1; Promise.reject(1); queueMicrotask(() => console.log(1));'
    for (const ending of ['return 1', 'for (;;);', '(function f() { f() })()', 'new Uint8Array(1e9)']) {
      await run(spoil + ending, { limits: { cpuTimeMs: 50 } })
      const next = await run('return [typeof left, typeof [].map]')
      assert.deepEqual(next, { success: true, result: ['undefined', 'function'], logs: [] })
    }
  })

  test('gives each run its own random numbers', async () => {
    const seen = new Set()
    for (let i = 0; i < 5; i++)
      for (const value of (await run('return [Math.random(), crypto.randomUUID()]')).result) seen.add(value)
    assert.equal(seen.size, 10)
  })

  test('counts only busy time as CPU time', async () => {
    const limits = { cpuTimeMs: 200 }
    assert.equal((await run('await external_sleep({ ms: 250 }); return 1', { limits })).result, 1)
    assert.match((await run('for (;;);', { limits })).error.message, /cpuTimeMs/)
  })
})

describe('programs', () => {
  testCases(transport, [
    prints('a log keeps what follows a NUL', 'console.log("a\\0\\0é\\0")', ['a\0\0é\0']),
    gives('the source may hold a NUL', 'return "a\0b".length', 3),
    gives(
      'a chain of timers lets replies in',
      'let done\nexternal_sleep({ ms: 5 }).then(() => (done = true))\nwhile (!done) await new Promise((r) => setTimeout(r))\nreturn done',
      true,
    ),
    fails(
      'destructuring has its own line',
      'const r = await external_echo()\n\nconst { a } = r.no',
      'TypeError',
      '',
      [3, 1],
    ),
    fails(
      'so has assigning to a constant',
      'const total = 0\ntotal += 1\n\nreturn total',
      'TypeError',
      'total',
      2,
    ),
    gives(
      'and its namesakes still change',
      '{ const n = 0 }\nlet n = 1\nif (n) n++\nelse n--\nn *= 5\nreturn n',
      10,
    ),
    fails('marking moves no column', 'const r = {}\nconst [a] = [r.no.x]', 'TypeError', 'x', [2, 18]),
    gives(
      'nor any statement',
      'let n = 1\nif (!n) var { length } = "ab"\nfor (const [a] of [[2]]) n += a\nconst [b] = [n]\nreturn [b, length]',
      [3, null],
    ),
  ])
})
