// `npm run bench`: compares our transports with other ways to run a program. See bench/README.md.
import { readFileSync, writeFileSync } from 'node:fs'
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os'
import { delimiter, dirname } from 'node:path'
import { CONTENDERS, prepareContender } from './contenders/index.js'
import { activity, progress, refuse } from './lib/command.js'
import { readOptions } from './lib/options.js'
import { harness } from './lib/runaway-harness.js'
import { Session } from './lib/session.js'
import { HAS_PROC, stolenMs } from './lib/usage.js'
import { chart } from './report/chart.js'
import { asMarkdown, asText } from './report/format.js'
import { goalsTable } from './report/goals.js'
import { SECTIONS } from './sections/index.js'
import { WORK } from './sections/work.js'

const options = readOptions([...harness.corpusCases, ...harness.moreCases].map(({ name }) => name))

/** @typedef {Awaited<ReturnType<typeof measure>>} Results */

async function measure() {
  // The stdio transports start whichever `node` is on the PATH, and it should be this one.
  process.env.PATH = `${dirname(process.execPath)}${delimiter}${process.env.PATH}`
  const machine = {
    node: process.version,
    system: `${process.platform} ${process.arch}`,
    cpu: cpus()[0]?.model.trim() ?? 'unknown CPU',
    cores: availableParallelism(),
    memoryGb: Math.round(totalmem() / 2 ** 30),
    loadAverage: loadavg()[0],
    stolenShare: 0,
  }
  const names = Object.keys(CONTENDERS).filter((name) => options.contenders?.includes(name) ?? true)
  const contenders = Object.fromEntries(names.map((name) => [name, prepareContender(name)]))
  for (const [name, { skipped }] of Object.entries(contenders)) {
    if (skipped) progress(`Skipping ${CONTENDERS[name].label}: it ${skipped}.`)
  }
  const able = names.filter((name) => !contenders[name].skipped)
  if (able.length === 0) refuse('None of the contenders can run here.')
  if (!HAS_PROC) progress('Without /proc, CPU times leave out helpers and other child processes.')
  if (machine.loadAverage > machine.cores / 2) {
    progress(`The machine is busy (load ${machine.loadAverage.toFixed(1)}), so expect noisy figures.`)
  }

  const session = new Session(able, options)
  /** @type {Record<string, any>} */
  const sections = {}
  const start = performance.now()
  const stolenBeforeMs = stolenMs()
  for (const [index, name] of options.sections.entries()) {
    const section = SECTIONS[name]
    const seconds = Math.round((performance.now() - start) / 1000)
    progress(`[${index + 1}/${options.sections.length}, ${seconds} s] ${section.title}`)
    if (section.needsProc && !HAS_PROC) progress('  Skipped: it needs /proc.')
    else sections[name] = await section.measure(session)
  }
  machine.stolenShare = (stolenMs() - stolenBeforeMs) / (machine.cores * (performance.now() - start))
  await session.closeHosts()
  activity('')
  return { machine, rounds: options.rounds, contenders, sections, failures: session.failures }
}

/**
 * @param {string} path
 * @returns {Results}
 */
function readResults(path) {
  try {
    const results = JSON.parse(readFileSync(path, 'utf8'))
    if (!results?.machine || !results.sections) throw new Error('--json did not write it')
    return results
  } catch (error) {
    refuse(`--from: cannot read ${path}: ${/** @type {Error} */ (error).message}`)
  }
}

/**
 * @param {Results} results
 * @returns {import('./report/format.js').Table}
 */
function setUpTable({ machine, rounds, contenders }) {
  const { node, system, cpu, cores, memoryGb, loadAverage, stolenShare } = machine
  const rows = [
    ['Machine', `${cpu}, ${cores} cores, ${memoryGb} GB, ${system}`],
    ['Load average at the start', loadAverage.toFixed(2)],
    ['CPU time taken by the hypervisor', `${Math.round(100 * stolenShare)}%`],
    ['Node', node],
    ['Rounds', String(rounds)],
    ...Object.entries(contenders).flatMap(([name, { version, skipped }]) =>
      version || skipped ? [[CONTENDERS[name].label, version ?? `skipped: it ${skipped}`]] : [],
    ),
  ]
  return { id: 'set-up', title: 'Set-up', columns: ['Item', 'Value'], rows }
}

const results = options.from === undefined ? await measure() : readResults(options.from)
const measured = Object.entries(SECTIONS).filter(([name]) => name in results.sections)
const goals = measured
  .flatMap(([name, section]) => section.goals?.(results.sections[name]) ?? [])
  .filter((goal) => !!goal)

/** @type {import('./report/format.js').Table[]} */
const tables = [
  setUpTable(results),
  ...measured.flatMap(([name, section]) => section.tables(results.sections[name])),
  goalsTable(goals),
  {
    id: 'failures',
    title: 'Failures',
    columns: ['Contender', 'During', 'What happened'],
    rows: results.failures.map(({ contender, during, message }) => [
      contender,
      during,
      message.split('\n')[0],
    ]),
  },
]
for (const table of tables) {
  if (table.rows.length > 0) console.log(`\n${options.markdown ? asMarkdown(table) : asText(table)}`)
}

if (options.json) writeFileSync(options.json, `${JSON.stringify({ ...results, goals }, null, 2)}\n`)
if (options.chart) {
  if (!Object.keys(WORK).some((id) => id in results.sections))
    refuse('--chart needs one of the six workloads.')
  const { node, cores, cpu } = results.machine
  writeFileSync(options.chart, chart(results.sections, `Node ${node}, ${cores} cores of ${cpu}.`))
}
process.exitCode = results.failures.length > 0 ? 1 : 0
