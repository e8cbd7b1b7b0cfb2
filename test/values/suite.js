// Whatever a tool returns or throws reaches the program as a bounded value or error. One run serves each table.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { PassThrough } from 'node:stream'
import { test } from 'node:test'
import { gate } from '../support/code-mode.js'
import { describeOn } from '../support/transports.js'
import { lossless, LOSSY } from './kinds.js'
import { ENDLESS_REPLIES, ODD_THROWS, REFUSED_REPLIES } from './odd.js'
import { REFUSED, WHOLE } from './streams.js'

const DESCRIBE_ERROR = '(e) => `${e.name}: ${e.message} ${JSON.stringify({ ...e })}`'
const STYLES = { 'at once': (execute) => execute, later: (execute) => async (input) => execute(input) }

export function valueSuite(name) {
  describeOn(name, 'values', ({ run }) => {
    /** Calls a tool once for each row of `table`, and gives `[row, what the program made of it, row's name]`. */
    async function callEach(table, execute, onError, config) {
      const names = Object.keys(table)
      const tools = { odd: { readOnly: true, execute: (input) => execute(table[input.name][0]) } }
      const code = `const seen = []
        for (const name of ${JSON.stringify(names)}) seen.push({ value: await external_odd({ name }).catch(${onError}) })
        return seen`
      const outcome = await run(code, { tools, timeout: 120_000, ...config })
      assert.equal(outcome.error, undefined)
      const rows = names.map((title, index) => [table[title][1], outcome.result[index].value, title])
      return { rows, warnings: outcome.warnings ?? [] }
    }

    test('values that JSON lacks cross without loss', async () => {
      const { rows, warnings } = await callEach(lossless(), (value) => value)
      for (const [json, value, title] of rows) assert.equal(JSON.stringify(value), json, title)
      assert.deepEqual(warnings, [])
    })

    test('values that JSON cannot hold cross with a warning', async () => {
      const entries = Object.entries(LOSSY)
      // An outcome has room for only so many warnings.
      for (const part of [entries.slice(0, 6), entries.slice(6)]) {
        const { rows, warnings } = await callEach(Object.fromEntries(part), (value) => value)
        for (const [json, value, title] of rows) assert.equal(JSON.stringify(value), json, title)
        assert.equal(warnings.length, part.length)
        part.forEach(([, { 2: pattern }], index) => assert.match(warnings[index], pattern))
      }
    })

    test("a program's arguments and result follow the same rules", async () => {
      const source = `[new Map([[1, new Set([2n])]]), new Date(0), Uint8Array.of(1), 'ab'[Symbol.iterator](), new RangeError('x'), NaN]`
      const json = [
        { 1: ['2'] },
        '1970-01-01T00:00:00.000Z',
        [1],
        ['a', 'b'],
        { name: 'RangeError', message: 'x' },
        null,
      ]
      const tools = { echo: { readOnly: true, execute: (input) => input } }
      const code = `return [(await external_echo({ a: ${source} })).a, ${source}]`
      const { result, warnings } = await run(code, { tools })
      assert.deepEqual([result, warnings.length], [[json, json], 2])
    })

    test('a reply that cannot be written is an error to catch', async () => {
      const { rows } = await callEach(REFUSED_REPLIES, (make) => make(), '(e) => e.message')
      for (const [pattern, message, title] of rows) assert.match(message, pattern, title)
    })

    for (const [title, [execute, limit]] of Object.entries(ENDLESS_REPLIES)) {
      test(`${title} as a reply ends the run`, async () => {
        const { error } = await run('await external_odd().catch(() => {})', { tools: { odd: { execute } } })
        assert.match(`${error?.name}: ${error?.message}`, new RegExp(`^LimitError.*${limit.source}`))
      })
    }

    for (const [style, wrap] of Object.entries(STYLES)) {
      test(`anything that is thrown ${style} is a bounded error`, async () => {
        const execute = wrap((make) => {
          throw make()
        })
        const onError = '(e) => [`${e.name} ${e.status} ${e.message}`.slice(0, 60), JSON.stringify(e).length]'
        for (const [pattern, [text, length], title] of (await callEach(ODD_THROWS, execute, onError)).rows) {
          assert.match(text, pattern, title)
          assert.ok(length <= 256 * 1024, title)
        }
      })

      test(`a stream that is returned ${style} is read whole, or refused by name`, async () => {
        const execute = wrap((make) => make())
        const whole = await callEach(WHOLE, execute)
        for (const [expected, value, title] of whole.rows) assert.deepEqual(value, expected, title)
        assert.deepEqual(whole.warnings, [])
        const refused = await callEach(REFUSED, execute, DESCRIBE_ERROR, {
          limits: { maxToolResultBytes: 10_000 },
        })
        for (const [pattern, text, title] of refused.rows) assert.match(text, pattern, title)
      })
    }

    test('streams that stall and a generator that never rests are stopped with the run', async () => {
      const [webStopped, generatorStopped] = [gate(), gate()]
      const stalled = new PassThrough()
      const closed = once(stalled, 'close').catch(() => {})
      const controller = new AbortController()
      async function* restless() {
        setTimeout(() => controller.abort())
        try {
          for (;;) yield 1
        } finally {
          generatorStopped.open()
        }
      }
      const tools = {
        node: { execute: () => stalled },
        web: { execute: () => new ReadableStream({ cancel: webStopped.open }) },
        restless: { execute: restless },
      }
      const code = 'await Promise.all([external_node(), external_web(), external_restless()])'
      assert.equal((await run(code, { tools }, { abortSignal: controller.signal })).error.name, 'AbortError')
      await Promise.all([closed, webStopped.opened, generatorStopped.opened])
    })
  })
}
