// Setting up GitHub's whole description, and 200 reads of an API that limits its rate and fails now and then.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { FLAKY_DOCUMENT, startFlakyApi } from '../lib/flaky-api.js'
import { median } from '../lib/statistics.js'
import { installGitHubDescription } from '../openapi/install.js'
import { count, ms, times } from '../report/format.js'
import { atMost } from '../report/goals.js'

const SET_UPS = 3
const READS = 200
const RATE = { calls: 20, perMs: 1000 }
const FAILS_EVERY = 17
/** Each failure costs one more request, and the last window need not be waited out. */
const REQUESTS = READS + Math.floor((READS - 1) / (FAILS_EVERY - 1))
const LEAST_MS = (Math.ceil(REQUESTS / RATE.calls) - 1) * RATE.perMs

/**
 * @typedef {object} Data
 * @property {{ ms: number, peakMb: number, tools: number, instructions: number, typeErrors: number }} github
 * @property {Record<string, { ms: number, refusals: number }>} reads
 */

/** @param {number} rounds */
function setUpGitHub(rounds) {
  const script = fileURLToPath(new URL('../lib/openapi-set-up.js', import.meta.url))
  const path = installGitHubDescription()
  const samples = Array.from({ length: rounds }, (_, round) => {
    const flags = round === 0 ? ['--compile'] : []
    return JSON.parse(execFileSync(process.execPath, [script, path, ...flags], { encoding: 'utf8' }))
  })
  return {
    ...samples[0],
    ms: median(samples.map(({ ms }) => ms)),
    peakMb: Math.max(...samples.map(({ peakMb }) => peakMb)),
  }
}

/** @param {typeof RATE} [rate] */
async function readAll(rate) {
  const { createCodeMode } = await import('codemode-isolate')
  const { toolsFromOpenApi } = await import('codemode-isolate/openapi')
  const api = await startFlakyApi({ ...RATE, failsEvery: FAILS_EVERY })
  try {
    const { tool } = createCodeMode({
      tools: await toolsFromOpenApi(FLAKY_DOCUMENT, { baseUrl: api.url, rate }),
    })
    const code = `const orders = await Promise.all(Array.from({ length: ${READS} }, (_, id) => external_getOrder({ id })))
      return orders.filter((order, id) => order.id === id).length`
    const start = performance.now()
    const outcome = await tool.execute({ code })
    assert.equal(outcome.success ? outcome.result : outcome.error?.message, READS)
    return { ms: performance.now() - start, refusals: api.refusals }
  } finally {
    await api.close()
  }
}

/** @type {import('./index.js').Section<Data>} */
export const openApi = {
  title: 'Tools from OpenAPI',

  measure: async (session) => ({
    github: setUpGitHub(Math.min(SET_UPS, session.options.rounds)),
    reads: { 'rate given': await readAll(RATE), 'rate learned from 429s': await readAll() },
  }),

  tables: ({ github, reads }) => [
    {
      id: 'openapi-set-up',
      title: "Setting up GitHub's description in a new process, imports and parsing included",
      columns: ['Tools', 'Time', 'Peak memory', 'Instructions, in characters', 'Errors in the declarations'],
      rows: [
        [
          count(github.tools),
          ms(github.ms),
          `${count(Math.round(github.peakMb))} MB`,
          count(github.instructions),
          count(github.typeErrors),
        ],
      ],
    },
    {
      id: 'openapi-reads',
      title: `${READS} reads at once, of an API that allows ${RATE.calls} a second and fails every ${FAILS_EVERY}th`,
      columns: ['Pacing', 'Time', 'Against the least possible', '429s'],
      rows: Object.entries(reads).map(([name, run]) => [
        name,
        ms(run.ms),
        times(run.ms / LEAST_MS),
        count(run.refusals),
      ]),
    },
  ],

  goals: ({ github, reads }) => [
    atMost("Setting up GitHub's OpenAPI description", github.ms, 2000, ' ms'),
    atMost("Memory for GitHub's description", github.peakMb, 400, ' MB'),
    atMost("Instructions for GitHub's description, by search", github.instructions, 4000, ' characters'),
    atMost("Errors in the declarations of GitHub's description", github.typeErrors, 0, ''),
    ...Object.entries(reads).map(([name, run]) =>
      atMost(`${READS} paced reads, ${name}, against the least possible time`, run.ms / LEAST_MS, 1.3, '×'),
    ),
  ],
}
