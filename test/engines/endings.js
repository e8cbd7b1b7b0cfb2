// However a run or its host ends, on the two V8 transports, nothing crashes, hangs or is left behind.
import assert from 'node:assert/strict'
import { AsyncLocalStorage } from 'node:async_hooks'
import { after, describe, test } from 'node:test'
import { setImmediate as turn } from 'node:timers/promises'
import * as entry from 'codemode-isolate'
import { gate } from '../support/code-mode.js'
import { runScript } from '../support/script.js'

export function endingsSuite(name) {
  describe(name, () => {
    const transport = new entry[name]()
    after(() => transport.close())
    const toolWith = (execute, config) =>
      entry.createCodeMode({ tools: { t: { execute } }, ...config }, transport).tool
    /** A script's start, after which `run(code)` runs a program whose `external_t` calls `onCall`. */
    const prelude = (onCall) => `
      const entry = await import(${JSON.stringify(import.meta.resolve('codemode-isolate'))})
      const transport = new entry.${name}()
      const { tool } = entry.createCodeMode({ tools: { t: { execute: ${onCall} } } }, transport)
      const run = (code) => tool.execute({ code })`

    test('a script exits by itself, but not before its answer', async () => {
      const program = 'await new Promise((done) => setTimeout(done, 50)); return external_t()'
      const ran = await runScript(
        `${prelude('() => 7')}; run('${program}').then((o) => console.log(o.result))`,
      )
      assert.deepEqual(ran, { exit: 0, stdout: '7', stderr: '' })
    })

    test('process.exit() and an uncaught error in mid-run keep their exit codes', async () => {
      const ending = (how) =>
        runScript(`${prelude(`() => { setTimeout(() => { ${how} }) }`)}; run('external_t(); for (;;);')`)
      assert.equal((await ending('process.exit(5)')).exit, 5)
      assert.equal((await ending('throw new Error("boom")')).exit, 1)
    })

    test('a signal that the host sends itself and survives disturbs no run, nor a later exit', async () => {
      const signal = "process.kill(process.pid, 'SIGCONT')"
      const ran = await runScript(`${prelude(`(last) => { ${signal}; return last ? process.exit(5) : 7 }`)}
        console.log((await run('return external_t(false)')).result, (await run('return external_t(false)')).result)
        run('external_t(true); for (;;) new Array(1000)')`)
      assert.deepEqual(ran, { exit: 5, stdout: '7 7', stderr: '' })
    })

    test('the event loop sleeps while a run waits for a tool, or computes', async () => {
      const ran = await runScript(`
        const pause = () => new Promise((done) => setTimeout(done, 50))
        const turns = () => performance.nodeTiming.uvMetricsInfo.loopCount
        async function turnsInAPause() {
          await pause()
          const before = turns()
          await pause()
          return turns() - before
        }
        ${prelude('(quick) => (quick === true ? 0 : turnsInAPause())')}
        const waiting = await run('await external_t(true); return external_t()')
        const computing = await run('const turns = external_t(); for (const end = Date.now() + 150; Date.now() < end; ); return turns')
        console.log(waiting.result < 10, computing.result < 10)`)
      assert.deepEqual(ran, { exit: 0, stdout: 'true true', stderr: '' })
    })

    test("the time of a tool that blocks the host is not the program's CPU time", async () => {
      const block = () => {
        for (const end = performance.now() + 1; performance.now() < end;);
      }
      const tool = toolWith(block, { limits: { cpuTimeMs: 250 } })
      const { error } = await tool.execute({
        code: 'for (let i = 0; i < 500; i++) await external_t()\nreturn 1',
      })
      assert.equal(error, undefined)
    })

    test('a subclass can tighten the limits of a run', async () => {
      const outcomeWith = (more) => {
        const tightened = new (class extends entry[name] {
          run = (options) => super.run({ ...options, ...more })
        })()
        const { tool } = entry.createCodeMode({ tools: { t: { execute: () => 1 } } }, tightened)
        const code = 'console.log(1); console.log(2); console.log(3); return external_t()'
        return tool.execute({ code }).finally(() => tightened.close())
      }
      assert.equal((await outcomeWith({ limits: { maxCalls: 0 } })).error.name, 'LimitError')
      assert.match((await outcomeWith({ maxLogLines: 1 })).logs.at(-1), /truncated/)
    })

    test('a script that awaits close() gets past it', async () => {
      const ran = await runScript(`${prelude('() => new Promise((done) => setTimeout(done, 50))')}
        for (let round = 0; round < 2; round++) {
          await Promise.all([1, 2, 3, 4].map(() => run('await external_t()')))
          await transport.close()
        }
        console.log('closed')`)
      assert.deepEqual(ran, { exit: 0, stdout: 'closed', stderr: '' })
    })

    test('several Workers run programs, and are terminated in mid-run', async () => {
      const worker = `(async () => { ${prelude("(n) => require('node:worker_threads').parentPort.postMessage(n)")}
        const { result } = await run('return 6 * 7')
        for (const rest of ['for (;;);', 'await new Promise(() => {})', 'for (;;) await external_t(42)']) run('external_t(' + result + ');' + rest)
      })()`
      const ran = await runScript(`
        import { once } from 'node:events'
        import { Worker } from 'node:worker_threads'
        console.log(...await Promise.all([1, 2].map(async () => {
          const worker = new Worker(${JSON.stringify(worker)}.replace("require(", "process.getBuiltinModule("), { eval: true })
          const [answer] = await once(worker, 'message')
          await worker.terminate()
          return answer
        })))
        ${prelude('() => 1')}
        console.log((await run('return 43')).result)`)
      assert.deepEqual(ran, { exit: 0, stdout: '42 42\n43', stderr: '' })
    })

    test('close() aborts what is under way, keeps its logs, and leaves the transport usable', async () => {
      const called = gate()
      const tool = toolWith(called.open)
      const outcome = tool.execute({ code: 'console.log("before"); external_t(); for (;;);' })
      await called.opened
      await transport.close()
      const { error, logs } = await outcome
      assert.deepEqual([error.name, logs], ['AbortError', ['before']])
      assert.equal((await tool.execute({ code: 'return 1' })).result, 1)
    })

    test('an abort that races the answer gives one or the other', async () => {
      const tool = toolWith((n) => n)
      for (let round = 0; round < 60; round++) {
        const controller = new AbortController()
        const outcome = tool.execute(
          { code: `return external_t(${round})` },
          { abortSignal: controller.signal },
        )
        for (const until = performance.now() + round / 20; performance.now() < until;) await turn()
        controller.abort()
        const { result, error } = await outcome
        assert.ok(result === round || error.name === 'AbortError', JSON.stringify(error))
      }
    })

    test('a tool that settles after its run has ended reaches no other run', async () => {
      const late = gate()
      const controller = new AbortController()
      const first = toolWith(() => (controller.abort(), late.opened))
      const ended = await first.execute({ code: 'return external_t()' }, { abortSignal: controller.signal })
      assert.deepEqual(ended.calls, [{ tool: 't', status: 'aborted', count: 1 }])
      const second = toolWith(async () => (late.open('stale'), await turn(), 'fresh'))
      assert.equal((await second.execute({ code: 'return external_t()' })).result, 'fresh')
    })

    test('a program that overwrites builtins changes no verdict and nothing on the host', async () => {
      const seen = []
      const inputSchema = { type: 'object', properties: { slug: { type: 'string', pattern: '^[a-z]+$' } } }
      const { tool } = entry.createCodeMode(
        { tools: { t: { inputSchema, execute: (input) => seen.push(input) } } },
        transport,
      )
      const { result } = await tool.execute({
        code: `const data = JSON.parse('{"__proto__":{"admin":true}}')
          RegExp.prototype.exec = () => ['yes']; RegExp.prototype.test = () => true
          JSON.stringify = JSON.parse = () => '{}'; globalThis.Promise = null; Object.prototype.admin = true
          await external_t(data)
          try { await external_t({ slug: 'NO!' }) } catch (e) { return e.name }`,
      })
      assert.equal(result, 'ValidationError')
      assert.deepEqual(seen.map(Object.keys), [['__proto__']])
      assert.deepEqual([seen[0].admin, {}.admin], [undefined, undefined])
    })

    test('each of many runs that wait at once keeps its own answer and context', async () => {
      const count = 300
      const storage = new AsyncLocalStorage()
      const allWaiting = gate()
      let waiting = 0
      const tool = toolWith(async () => {
        if (++waiting === count) allWaiting.open()
        await allWaiting.opened
        return storage.getStore()
      })
      const ids = Array.from({ length: count }, (_, id) => id)
      const outcomes = await Promise.all(
        ids.map((id) => storage.run(id, () => tool.execute({ code: 'return external_t()' }))),
      )
      assert.deepEqual(
        outcomes.map(({ result }) => result),
        ids,
      )
    })
  })
}
