// The kinds of run that a soak mixes, each with the answer that it must get.
import { isDeepStrictEqual } from 'node:util'
import { createCodeMode } from 'codemode-isolate'
import { z } from 'zod'

/** @typedef {import('codemode-isolate').CodeModeOutcome} Outcome */

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {number} share Its runs in every 200.
 * @property {(n: number) => string} code
 * @property {(outcome: Outcome, n: number) => boolean} isRight
 * @property {boolean} [hurried] It runs under the short timeout.
 * @property {(abort: () => void, n: number) => unknown} [before]
 */

const SHORT_TIMEOUT_MS = 25
export const TIMEOUT_MS = 30_000

/** @type {(result: (n: number) => unknown) => Kind['isRight']} */
const gives = (result) => (outcome, n) => outcome.success && isDeepStrictEqual(outcome.result, result(n))
/** @type {(name: string, text?: (n: number) => string) => Kind['isRight']} */
const failsWith = (name, text) => (outcome, n) =>
  !outcome.success && outcome.error?.name === name && outcome.error.message.includes(text?.(n) ?? '')

/** @type {Kind['isRight']} */
const runsOutOfTime = (outcome, n) =>
  failsWith('TimeoutError')(outcome, n) || (failsWith('BusyError')(outcome, n) && outcome.calls?.length === 0)

/** @type {Kind[]} */
export const KINDS = [
  {
    name: 'good: no call',
    share: 30,
    code: (n) => `const n: number = ${n}; console.log('run', n); return n`,
    isRight: (outcome, n) => outcome.result === n && isDeepStrictEqual(outcome.logs, [`run ${n}`]),
  },
  {
    name: 'good: calls',
    share: 70,
    code: (n) => `const { n } = await external_echo({ n: ${n} })
      return await Promise.all([1, 2, 3, 4].map(async (i) => (await external_echo({ n: n + i })).n))`,
    isRight: gives((n) => [n + 1, n + 2, n + 3, n + 4]),
  },
  {
    name: 'good: 100 KB each way',
    share: 6,
    code: (n) => `const text = 'é-'.repeat(33_000) + ${n}
      return (await external_echo({ n: ${n}, text })).text === text && ${n}`,
    isRight: gives((n) => n),
  },
  {
    name: 'good: timer and caught error',
    share: 10,
    code: (n) => `await new Promise((done) => setTimeout(done, 1))
      try { await external_fail({ n: ${n} }) } catch (error) { return error.message }`,
    isRight: gives((n) => `refused ${n}`),
  },
  {
    name: 'failing: throw',
    share: 10,
    code: (n) => `throw new RangeError('run ${n}')`,
    isRight: failsWith('RangeError', (n) => `run ${n}`),
  },
  { name: 'failing: syntax', share: 8, code: (n) => `return ${n} +* 1`, isRight: failsWith('SyntaxError') },
  {
    name: 'failing: validation',
    share: 10,
    code: (n) => `await external_echo({ n: 'run ${n}' })`,
    isRight: failsWith('ValidationError', (n) => `run ${n}`),
  },
  {
    name: 'failing: tool, beside a waiting call',
    share: 10,
    code: (n) => `await Promise.all([external_hang({ n: ${n} }), external_fail({ n: ${n} })])`,
    isRight: failsWith('Error', (n) => `refused ${n}`),
  },
  {
    name: 'failing: result too large',
    share: 3,
    code: (n) => `return 'x'.repeat(300_000) + ${n}`,
    isRight: failsWith('LimitError'),
  },
  {
    name: 'failing: out of memory',
    share: 1,
    code: (n) => `const kept = []; while (true) kept.push(new Array(10_000).fill(${n}))`,
    isRight: failsWith('MemoryLimitError'),
  },
  {
    name: 'aborted: before the start',
    share: 4,
    code: (n) => `return ${n}`,
    before: (abort) => abort(),
    isRight: failsWith('AbortError'),
  },
  {
    name: 'aborted: in a call',
    share: 10,
    code: (n) => `await Promise.all([external_hang({ n: ${n} }), external_abort({ n: ${n} })])`,
    isRight: failsWith('AbortError'),
  },
  {
    name: 'aborted: in a loop',
    share: 6,
    code: (n) => `await external_echo({ n: ${n} }); while (true) {}`,
    before: (abort) => setTimeout(abort, 10),
    isRight: failsWith('AbortError'),
  },
  {
    name: 'aborted: racing the answer',
    share: 12,
    code: (n) => `return (await external_echo({ n: ${n} })).n`,
    before: (abort, n) => setTimeout(abort, n % 11),
    isRight: (outcome, n) => outcome.result === n || failsWith('AbortError')(outcome, n),
  },
  {
    name: 'timed out: in a call',
    share: 6,
    hurried: true,
    code: (n) => `await external_hang({ n: ${n} })`,
    isRight: runsOutOfTime,
  },
  {
    name: 'timed out: in a loop',
    share: 4,
    hurried: true,
    code: (n) => `for (let i = ${n}; ; i++) {}`,
    isRight: runsOutOfTime,
  },
]

const DECK = KINDS.flatMap((kind) => Array(kind.share).fill(kind))
/** Shares no factor with the deck's size, so every card comes up, and neighbours differ. */
const STRIDE = 77

/**
 * The same for every soak, so that a failure can be found again.
 * @param {number} n
 * @returns {Kind}
 */
export const kindOf = (n) => DECK[(n * STRIDE) % DECK.length]

/**
 * @param {import('codemode-isolate').CodeModeTransport} transport
 * @returns {(n: number) => Promise<Outcome>} Does the run with that number.
 */
export function mixedRuns(transport) {
  const inputSchema = z.object({ n: z.number(), text: z.string().optional() })
  /** @param {(input: z.infer<typeof inputSchema>, context: any) => unknown} execute */
  const toolOf = (execute) => ({ inputSchema, execute })
  const tools = {
    echo: toolOf(async (input, { echoed }) => {
      if (echoed.has(input.n)) throw new Error('a call was made twice')
      echoed.add(input.n)
      return input
    }),
    fail: toolOf(({ n }) => Promise.reject(new Error(`refused ${n}`))),
    // It settles after its run has ended.
    hang: toolOf(
      (_input, { abortSignal }) =>
        new Promise((done) => abortSignal.addEventListener('abort', () => done(null))),
    ),
    abort: toolOf((_input, { abort }) => abort()),
  }
  const patient = createCodeMode({ tools, timeout: TIMEOUT_MS }, transport).tool
  const hurried = createCodeMode({ tools, timeout: SHORT_TIMEOUT_MS }, transport).tool

  return (n) => {
    const kind = kindOf(n)
    const controller = new AbortController()
    const abort = () => controller.abort()
    kind.before?.(abort, n)
    return (kind.hurried ? hurried : patient).execute(
      { code: kind.code(n) },
      { abortSignal: controller.signal, abort, echoed: new Set() },
    )
  }
}
