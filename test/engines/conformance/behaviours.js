// What every transport promises beyond running a program. Each check gets `run(code, config?, context?)`.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { assertFailure, assertResult, toolsOf } from './checks.js'
import { writes } from './writes.js'

const TRUNCATED = '[code mode logs truncated]'
/** Also covers starting a process on a busy machine, so that the program gets to run. */
const SHORT_TIMEOUT_MS = 1000

const uncaught = (code) => `try { ${code} } catch { return "caught" }`

const endings = {
  async 'timeout-stops-a-loop-and-keeps-logs'(run) {
    const ran = await run(`console.log("started"); await external_echo({}); ${uncaught('for (;;);')}`, {
      timeout: SHORT_TIMEOUT_MS,
    })
    assertFailure(ran, 'TimeoutError', /timed out after 1000ms/)
    // On a machine too busy to start the program in time, there is no log to keep.
    if (ran.entered.length > 0) assert.deepEqual(ran.outcome.logs, ['started'])
  },
  async 'timeout-stops-an-awaited-hang'(run) {
    assertFailure(
      await run('await new Promise(() => {})', { timeout: 300 }),
      'TimeoutError',
      /timed out after 300ms/,
    )
  },
  async 'cpu-time-limit'(run) {
    assertFailure(await run('for (;;);', { limits: { cpuTimeMs: 100 } }), 'TimeoutError', /cpuTimeMs/)
  },
  async 'abort-ends-the-run-and-its-tools'(run) {
    const controller = new AbortController()
    let toolSignal
    const hang = (_, { abortSignal }) => {
      toolSignal = abortSignal
      controller.abort()
      return new Promise(() => {})
    }
    const ran = await run(
      `console.log("before"); ${uncaught('await external_hang()')}`,
      { tools: toolsOf({ hang }) },
      { abortSignal: controller.signal },
    )
    assertFailure(ran, 'AbortError', /abort/)
    assert.deepEqual(ran.outcome.logs, ['before'])
    assert.deepEqual(ran.outcome.calls, [{ tool: 'hang', status: 'aborted', count: 1 }])
    assert.equal(toolSignal.aborted, true)
  },
  async 'aborted-signal-runs-nothing'(run) {
    const ran = await run('await external_echo({})', {}, { abortSignal: AbortSignal.abort() })
    assertFailure(ran, 'AbortError', /abort/)
    assert.deepEqual(ran.entered, [])
  },
  async 'failure-aborts-running-calls-and-skips-queued-ones'(run) {
    let aborted
    const hang = (_, { abortSignal }) => (aborted = once(abortSignal, 'abort'))
    const code = `external_hang(); await external_add({ a: 1, b: 1 })
      external_hang(); external_echo({}); throw new Error("stop")`
    const ran = await run(code, { tools: toolsOf({ hang }), limits: { maxConcurrentCalls: 2 } })
    assertFailure(ran, 'Error', /^stop$/)
    assert.deepEqual(ran.entered, ['add'])
    const statusOf = (tool) => ran.outcome.calls.find((call) => call.tool === tool).status
    assert.deepEqual(['hang', 'add', 'echo'].map(statusOf), ['aborted', 'ok', 'skipped'])
    await aborted
  },
  async 'nothing-survives-a-run'(run) {
    assertResult(await run('globalThis.kept = Object.prototype.kept = URL.kept = 1; return 1'), 1)
    assertResult(await run('return [globalThis.kept, {}.kept, URL.kept]'), [null, null, null])
    assert.equal({}.kept, undefined)
  },
  async 'outcome-has-only-the-fields-that-apply'(run) {
    assert.deepEqual((await run('return external_add({ a: 1, b: 1 })')).outcome, {
      success: true,
      result: { sum: 2 },
      logs: [],
    })
  },
  async 'error-is-bounded-and-has-a-snippet'(run) {
    const { error } = (await run('const size = 1e6\nthrow new Error("x".repeat(size))')).outcome
    assert.ok(error.message.startsWith('xxx') && error.message.length < 5000)
    assert.match(error.snippet, /throw new Error/)
  },
}

const pastLimit = (code, limits) => async (run) =>
  assertFailure(await run(code, { limits }), 'LimitError', new RegExp(Object.keys(limits)[0]))

const limits = {
  'max-program-bytes': pastLimit(`return "${'x'.repeat(200)}"`, { maxProgramBytes: 100 }),
  'max-calls': pastLimit(uncaught('for (let i = 0; i < 4; i++) await external_echo({})'), { maxCalls: 3 }),
  'max-argument-bytes': pastLimit(uncaught('await external_echo({ text: "é".repeat(60) })'), {
    maxArgumentBytes: 100,
  }),
  'max-tool-result-bytes': pastLimit(uncaught('await external_list_items({ limit: 100 })'), {
    maxToolResultBytes: 100,
  }),
  'max-result-bytes': pastLimit('return "x".repeat(2000)', { maxResultBytes: 1000 }),
  'max-depth': pastLimit('return [[[[[1]]]]]', { maxDepth: 3 }),
  async 'value-too-deep-for-the-stack'(run) {
    const code = `let a = {}; for (let i = 0; i < 1e5; i++) a = { a }; ${uncaught('await external_echo(a)')}`
    assertFailure(await run(code), 'LimitError', /maxDepth.*arguments of external_echo/)
  },
  async 'reply-too-deep-or-too-large-to-write'(run) {
    const nest = (levels, wrap) => () => Array.from({ length: levels }).reduce(wrap, 'x'.repeat(1000))
    const tools = toolsOf({ deep: nest(1e4, (part) => [part]), wide: nest(40, (part) => [part, part]) })
    assertFailure(await run(uncaught('await external_deep()'), { tools }), 'LimitError', /maxDepth/)
    assertFailure(await run(uncaught('await external_wide()'), { tools }), 'LimitError', /maxToolResultBytes/)
  },
  async 'memory-limit'(run) {
    const code = `const kept = []; ${uncaught('for (let i = 0; i < 100; i++) kept.push(new Array(1e6).fill(i + 0.5))')}`
    assertFailure(await run(code), 'MemoryLimitError', /memory limit/)
  },
  async 'max-concurrent-calls'(run) {
    let running = 0
    let most = 0
    async function work() {
      most = Math.max(most, ++running)
      await delay(most < 3 ? 200 : 1)
      running--
    }
    const code = 'return (await Promise.all(Array.from({ length: 9 }, () => external_work()))).length'
    assertResult(await run(code, { tools: toolsOf({ work }), limits: { maxConcurrentCalls: 3 } }), 9)
    assert.equal(most, 3)
  },
  async 'max-log-lines'(run) {
    const ran = await run('for (let i = 0; i < 5000; i++) console.log(i); return 1', {
      limits: { maxLogLines: 3 },
    })
    assertResult(ran, 1)
    assert.deepEqual(ran.outcome.logs, ['0', '1', TRUNCATED])
  },
  async 'the-marker-counts-towards-the-log-limits'(run) {
    const [a, b] = ['a'.repeat(30), 'é'.repeat(15)]
    const code = `console.log("${a}"); console.log("${b}"); console.log(""); return 1`
    for (const [limits, logs] of [
      [{ maxLogLines: 3, maxLogBytes: 61 }, [a, b, '']],
      [{ maxLogLines: 1 }, [TRUNCATED]],
      [{ maxLogBytes: 30 + TRUNCATED.length }, [a, TRUNCATED]],
      [{ maxLogBytes: TRUNCATED.length - 1 }, []],
    ])
      assert.deepEqual((await run(code, { limits })).outcome.logs, logs, JSON.stringify(limits))
  },
  async 'max-log-bytes'(run) {
    const ran = await run(
      'console.log("a"); console.log({ text: "x".repeat(5e6) }); console.log("b"); return 1',
    )
    assertResult(ran, 1)
    assert.ok(Buffer.byteLength(ran.outcome.logs.join('')) <= 64 * 1024)
    assert.deepEqual(
      ran.outcome.logs.map((entry) => entry.slice(0, 11)),
      ['a', '{"text":"xx', TRUNCATED.slice(0, 11)],
    )
  },
}

const calls = {
  async 'tool-error-keeps-plain-fields-and-no-host-stack'(run) {
    const refuse = () =>
      Promise.reject(Object.assign(new RangeError('no'), { code: 'E_NO', detail: { id: 1 }, retry() {} }))
    const code = `try { await external_refuse() } catch (e) { return [e instanceof Error, e, e.stack.includes("behaviours")] }`
    assertResult(await run(code, { tools: toolsOf({ refuse }) }), [
      true,
      { name: 'RangeError', message: 'no', code: 'E_NO', detail: { id: 1 }, unknownOutcome: true },
      false,
    ])
  },
  async 'replies-follow-the-rules-for-values'(run) {
    const tools = toolsOf({
      rich: () => [new Map([['a', 1n]]), new Date(0), new Set([Buffer.from('a')])],
      none() {},
    })
    const ran = await run('return [await external_rich(), typeof (await external_none())]', { tools })
    assertResult(ran, [[{ a: '1' }, '1970-01-01T00:00:00.000Z', [[97]]], 'undefined'])
  },
  async 'arguments-and-replies-are-validated'(run) {
    const schema = { type: 'object', properties: { id: { type: 'string', pattern: '^a+$' } } }
    const tools = toolsOf(
      { strict: ({ id }) => ({ id: id === 'aa' ? 7 : id }) },
      { inputSchema: schema, outputSchema: schema },
    )
    const code = `return Promise.all(["a", "b", "aa"].map((id) => external_strict({ id }).catch((e) => e.name + e.message.includes("/id"))))`
    assertResult(await run(code, { tools }), [{ id: 'a' }, 'ValidationErrortrue', 'ValidationErrortrue'])
  },
  async 'approval-decides-whether-a-tool-runs'(run) {
    const paid = []
    const tools = toolsOf({ pay: ({ amount }) => paid.push(amount) }, { requireApproval: true })
    const code = 'return Promise.all([1, 2].map((amount) => external_pay({ amount }).catch((e) => e.name)))'
    assertResult(await run(code, { tools, onApproval: ({ args }) => args.amount === 1 }), [
      1,
      'ApprovalError',
    ])
    assertResult(await run(code, { tools }), ['ApprovalError', 'ApprovalError'])
    assert.deepEqual(paid, [1])
  },
  async 'timeout-pauses-during-approval'(run) {
    const tools = toolsOf({ pay: () => 'paid' }, { requireApproval: true })
    const timeout = 2 * SHORT_TIMEOUT_MS
    assertResult(
      await run('return external_pay()', { tools, timeout, onApproval: () => delay(timeout + 50, true) }),
      'paid',
    )
  },
  async 'a-waiting-approval-does-not-stop-the-clock-for-other-work'(run) {
    const tools = {
      ...toolsOf({ pay: assert.fail }, { requireApproval: true }),
      ...toolsOf({ hang: () => new Promise(() => {}) }),
    }
    const config = { tools, timeout: SHORT_TIMEOUT_MS, onApproval: () => new Promise(() => {}) }
    const work = [
      'await external_hang()',
      'for (;;) await external_sleep({ ms: 5 })',
      'for (;;) await new Promise((r) => setTimeout(r, 5))',
    ]
    for (const ran of await Promise.all(work.map((rest) => run(`external_pay(); ${rest}`, config))))
      assertFailure(ran, 'TimeoutError', /timed out/)
  },
  async 'trace-and-events'(run) {
    const events = []
    const traces = []
    const code =
      'console.log("go"); await external_add({ a: 1, b: 2 }); await external_add({}).catch(() => {}); return 1'
    assertResult(
      await run(code, { onEvent: (event) => events.push(event), onTrace: (trace) => traces.push(trace) }),
      1,
    )
    assert.equal(traces.length, 1)
    const [first, second] = traces[0].calls
    assert.deepEqual([first.tool, first.status, first.argumentBytes, first.resultBytes], ['add', 'ok', 13, 9])
    assert.equal(second.status, 'invalid')
    assert.deepEqual(
      events.slice(0, 3).map(({ type, runId }) => [type, runId]),
      ['log', 'call', 'result'].map((type) => [type, traces[0].runId]),
    )
  },
  async 'a-tool-runs-code-mode-itself'(run) {
    const inner = async () => (await run('return external_add({ a: 1, b: 1 })')).outcome.result
    assertResult(await run('return external_inner()', { tools: toolsOf({ inner }) }), { sum: 2 })
  },
}

export const behaviours = { ...endings, ...limits, ...calls, ...writes }
