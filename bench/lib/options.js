// The command line of `npm run bench`.
import { accessSync, constants } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { CONTENDERS } from '../contenders/index.js'
import { SECTIONS } from '../sections/index.js'
import { WORK } from '../sections/work.js'
import { oneOf, readFlags, refuse, wholeNumber } from './command.js'

const names = Object.keys(SECTIONS)

const HELP = `Usage: npm run bench -- [options]

  --only NAMES        Workloads and sections, with commas between. Default: all but runaway.
                      ${Object.keys(WORK).join(', ')} (work stands for these six),
                      ${names.filter((name) => !(name in WORK)).join(', ')}
  --contenders NAMES  ${Object.keys(CONTENDERS).join(', ')}
  --rounds N          Turns that each contender gets at each workload. Default 6.
  --markdown          Print the tables as Markdown.
  --json FILE         Write all results.
  --chart FILE        Write an SVG chart of the six workloads.
  --from FILE         Measure nothing, and report the results in a file that --json wrote.

For the runaway score (--only runaway, or npm run bench:runaway):

  --more              Add the cases in test/support/corpus/runaway-more.json to the corpus.
  --cases NAMES       Only these cases.
  --linger MS         Wait this long after each answer before asking whether the host is alive. Default 0.`

/**
 * @param {string} flag
 * @param {string | undefined} text
 * @param {string[]} known
 */
const listOf = (flag, text, known) => text?.split(',').map((name) => oneOf(flag, name.trim(), known))

/**
 * Refuses now what would otherwise fail after minutes of measuring.
 * @param {string} flag
 * @param {string | undefined} path
 */
function outputPath(flag, path) {
  try {
    if (path !== undefined) accessSync(dirname(resolve(path)), constants.W_OK)
  } catch (error) {
    refuse(`--${flag}: cannot write ${path}: ${/** @type {Error} */ (error).message}`)
  }
  return path
}

/** @typedef {ReturnType<typeof readOptions>} Options */

/** @param {string[]} caseNames */
export function readOptions(caseNames) {
  const [text, flag] = /** @type {const} */ ([{ type: 'string' }, { type: 'boolean' }])
  const flags = readFlags(
    {
      only: text,
      contenders: text,
      rounds: text,
      markdown: flag,
      json: text,
      chart: text,
      from: text,
      more: flag,
      cases: text,
      linger: text,
    },
    HELP,
  )
  const only = listOf('only', flags.only, ['work', ...names])
  const sections = names.filter((name) =>
    only ? only.includes(name) || (name in WORK && only.includes('work')) : name !== 'runaway',
  )
  const stray = ['more', 'cases', 'linger'].find((name) => name in flags)
  if (stray && !sections.includes('runaway')) refuse(`--${stray} needs --only runaway.`)
  const needless = ['only', 'contenders', 'rounds'].find((name) => name in flags)
  if (needless && 'from' in flags) refuse(`--from reports the whole file, so it takes no --${needless}.`)
  if (flags.chart && !sections.some((name) => name in WORK)) refuse('--chart needs one of the six workloads.')
  return {
    sections,
    contenders: listOf('contenders', flags.contenders, Object.keys(CONTENDERS)),
    rounds: wholeNumber('rounds', flags.rounds ?? '6', 1),
    markdown: flags.markdown ?? false,
    json: outputPath('json', flags.json),
    chart: outputPath('chart', flags.chart),
    from: flags.from,
    more: flags.more ?? false,
    cases: listOf('cases', flags.cases, caseNames),
    lingerMs: wholeNumber('linger', flags.linger ?? '0', 0),
  }
}
