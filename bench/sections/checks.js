// What the checks cost: the defaults against none, and a warm type check among few tools and among many.
import { assertAnswer, programOf, WORKLOADS } from '../lib/workloads.js'
import { race } from '../lib/race.js'
import { ms, times } from '../report/format.js'
import { atMost } from '../report/goals.js'

const MS_A_ROUND = 700
const NO_CHECKS = /** @type {const} */ ({
  checks: { unknownArguments: 'allow', text: false, fields: false },
  learnShapes: false,
})
const TITLES = { shop: 'the shop program', reply: 'the 1 MB reply' }

/**
 * @typedef {object} Data
 * @property {{ title: string, offMs: number, onMs: number, searchMs: number }[]} defaults
 * @property {number[]} typesMs Without the check, and with it among 3 tools and among 2,500.
 */

/**
 * @param {string} name
 * @param {Partial<import('codemode-isolate').CodeModeConfig>} config
 */
async function jobOf(name, config) {
  const { createCodeMode } = await import('codemode-isolate')
  const workload = await WORKLOADS[name]()
  const { tool } = createCodeMode({ tools: workload.tools, ...config })
  return async (/** @type {number} */ salt) =>
    assertAnswer(await tool.execute({ code: programOf(workload, salt) }), workload, salt)
}

/**
 * The preparer looks for reads whatever the options say, so its time has to be taken apart.
 * @param {string} name
 */
async function searchMs(name) {
  const { readSource } = await import('../../dist/realms/prepare/source.js')
  const { findReads } = await import('../../dist/realms/prepare/reads.js')
  const { findWords } = await import('../../dist/realms/prepare/words.js')
  const { text, file } = /** @type {any} */ (readSource(programOf(await WORKLOADS[name](), 0)))
  const { Edits } = await import('../../dist/realms/prepare/edits.js')
  const { Wrapper } = await import('../../dist/realms/prepare/wrapper.js')
  const draft = () => ({
    text,
    edits: new Edits(),
    wrapper: new Wrapper(text),
    warnings: [],
    canImport: false,
  })
  const search = () => JSON.stringify([findWords(text, file.program), findReads(draft(), file.program)])
  return (await race([search], MS_A_ROUND))[0]
}

/** @param {Data['defaults'][number]} timing */
const growthOf = ({ offMs, onMs, searchMs }) => onMs / (offMs - searchMs)

/** @type {import('./index.js').Section<Data>} */
export const checks = {
  title: 'The checks, on the default transport',

  async measure({ options }) {
    const durationMs = options.rounds * MS_A_ROUND
    const defaults = []
    for (const [name, title] of Object.entries(TITLES)) {
      const [offMs, onMs] = await race([await jobOf(name, NO_CHECKS), await jobOf(name, {})], durationMs)
      defaults.push({ title, offMs, onMs, searchMs: await searchMs(name) })
    }
    const typed = { checks: { types: true } }
    const jobs = [jobOf('shop-3-tools', {}), jobOf('shop-3-tools', typed), jobOf('shop-2500-tools', typed)]
    return { defaults, typesMs: await race(await Promise.all(jobs), durationMs) }
  },

  tables: ({ defaults, typesMs }) => [
    {
      id: 'checks',
      title: checks.title,
      columns: [
        'Workload',
        'Checks off',
        "Of that, the preparer's search for reads",
        'Default checks',
        'Growth, search included',
      ],
      rows: defaults.map((row) => [
        row.title,
        ms(row.offMs),
        ms(row.searchMs),
        ms(row.onMs),
        times(growthOf(row)),
      ]),
    },
    {
      id: 'type-check',
      title: 'The shop program with a warm type check',
      columns: ['Without it', 'Among 3 tools', 'Among 2,500 tools'],
      rows: [typesMs.map(ms)],
    },
  ],

  goals: ({ defaults, typesMs: [, few, many] }) => [
    ...defaults.map((row) =>
      atMost(`The default checks on ${row.title}, default transport`, growthOf(row), 1.1, '×'),
    ),
    atMost('A type-checked run among 2,500 tools, against one among 3', many / few, 1.2, '×'),
  ],
}
