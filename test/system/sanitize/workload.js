// What the sanitizers watch: every way for a run to end, side by side, on both native transports, also in Workers.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads'
import { createCodeMode, IsolatedVmCodeModeTransport, ProcessCodeModeTransport } from 'codemode-isolate'

// A helper gets none of our environment, so it starts through the script that loads the sanitizer.
process.execPath = process.env.SANITIZED_NODE

const rounds = isMainThread ? Number(process.argv[2]) : workerData
const row = { type: 'object', properties: { id: { type: 'string', pattern: '^r\\d+$' } } }
const tools = {
  echo: { inputSchema: row, outputSchema: row, readOnly: true, execute: (input) => input },
  wait: { execute: ({ ms }) => sleep(ms, ms) },
  fail: { execute: () => Promise.reject(Object.assign(new Error('no'), { body: 'x'.repeat(1e6) })) },
  odd: { outputSchema: row, execute: ({ id }) => ({ id, mean: NaN, text: 'é'.repeat(1e5) }) },
  pay: { requireApproval: true, serial: true, execute: () => 'paid' },
  abort: { execute: ({ ms }, { controller }) => sleep(ms).then(() => controller.abort()) },
}
const many = (call) => `Promise.all(Array.from({ length: 60 }, (_, i) => ${call}))`

/** Each has a program, its result or its error's name, and what it adds to the config. */
const RUNS = [
  [`return (await ${many('external_echo({ id: "r" + i })')}).length`, 60],
  [
    `return (await ${many('new Promise((r) => setTimeout(r, i % 5)).then(() => external_wait({ ms: i % 3 }))')}).length`,
    60,
  ],
  [
    'for (let i = 0; i < 2000; i++) console.log(i, new URL("a:b")); return external_fail().catch((e) => e.message)',
    'no',
  ],
  ['return (await external_odd({ id: "r1" })).mean', null],
  ['await Promise.all([external_wait({ ms: 20 }), external_odd({ id: 1 })])', 'ValidationError'],
  ['await external_echo({ id: "x" })', 'ValidationError'],
  ['await external_ecko()', 'NotAllowedError'],
  [
    'return (await Promise.allSettled([1, 2, 3].map((n) => external_pay({ n })))).filter((p) => p.value).length',
    2,
  ],
  [`${many('external_wait({ ms: i })')}; await external_wait({ ms: 5 }); null.x`, 'TypeError'],
  ['return {', 'SyntaxError'],
  ['const f = () => f() + 1; f()', 'RangeError'],
  ['external_abort({ ms: 5 }); for (;;);', 'AbortError'],
  [
    'external_abort({ ms: 20 }); setInterval(() => console.log(1)); for (;;) await external_echo({})',
    'AbortError',
  ],
  ['await external_echo({}); for (;;);', 'TimeoutError', { limits: { cpuTimeMs: 50 } }],
  ['await new Promise(() => {})', 'TimeoutError', { timeout: 1500 }],
  ['for (;;) await external_echo({})', 'LimitError', { limits: { maxCalls: 50 } }],
  ['for (const kept = []; ; ) kept.push(new Array(1e5).fill(0.5))', 'MemoryLimitError'],
]

function start(transport, code, config) {
  const controller = new AbortController()
  const hooks = { onApproval: ({ args }) => sleep(2, args.n !== 2), onEvent() {}, onTrace() {} }
  const { tool } = createCodeMode({ tools, timeout: 120_000, ...hooks, ...config }, transport)
  return tool.execute({ code }, { controller, abortSignal: controller.signal })
}

async function exercise(transport, round) {
  const queue = RUNS.map((_, index) => RUNS[(index * ((round % 16) + 1)) % RUNS.length])
  async function lane() {
    for (let next; (next = queue.pop());) {
      const [code, expected, config] = next
      const { error, result } = await start(transport, code, config)
      // Under a sanitizer, a run may well wait for most of a short timeout before it starts.
      if (error?.name === 'BusyError' && config?.timeout) continue
      assert.equal(error?.name ?? result, expected, `${code}\n${error?.message}`)
    }
  }
  await Promise.all([lane(), lane(), lane()])
  const cutShort = [
    start(transport, 'for (;;) await external_wait({ ms: 1 })'),
    start(transport, 'for (;;);'),
  ]
  await sleep((round * 7) % 50)
  await transport.close()
  for (const { error } of await Promise.all(cutShort)) assert.equal(error.name, 'AbortError')
}

/** One Worker ends by itself, and one is terminated in the middle of its runs. */
async function inWorkers(round) {
  const [finishing, doomed] = [1, 1000].map(
    (count) => new Worker(new URL(import.meta.url), { workerData: count }),
  )
  await once(doomed, 'message')
  await sleep(50 + ((round * 37) % 200))
  await doomed.terminate()
  if (finishing.threadId !== -1) await once(finishing, 'exit')
}

const options = { memoryLimitMb: 32 }
const isolates = new IsolatedVmCodeModeTransport(options)
const helpers = new ProcessCodeModeTransport(options)
parentPort?.postMessage('started')
for (let round = 0; round < rounds; round++) {
  await exercise(isolates, round)
  if (!isMainThread) continue
  await exercise(helpers, round)
  await inWorkers(round)
}
