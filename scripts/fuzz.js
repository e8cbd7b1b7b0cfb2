// `npm run fuzz -- TARGET [SECONDS]` runs one libFuzzer target; `all` runs each in turn.
import { existsSync, mkdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { buildCore } from './lib/cmake.js'
import { listFiles } from './lib/files.js'
import { main, run, runSteps, SetupError } from './lib/project.js'

/**
 * @param {string} folder
 * @param {string} target
 * @param {string} seconds
 */
function fuzz(folder, target, seconds) {
  const corpus = join(folder, 'corpus', target)
  mkdirSync(corpus, { recursive: true })
  const seeds = [`test/csrc/fuzz/seeds/${target}`].filter(existsSync)
  const dictionaries = [`test/csrc/fuzz/${target}.dict`].filter(existsSync).map((path) => `-dict=${path}`)
  const options = [`-max_total_time=${seconds}`, '-timeout=10', '-verbosity=0', '-print_final_stats=1']
  run(join(folder, `${target}_fuzz`), [
    ...options,
    ...dictionaries,
    `-artifact_prefix=${corpus}-`,
    corpus,
    ...seeds,
  ])
}

await main(() => {
  const [wanted = 'all', seconds = '60'] = process.argv.slice(2)
  const known = listFiles('test/csrc/fuzz', /_fuzz\.c$/).map((file) => basename(file, '_fuzz.c'))
  const targets = known.filter((target) => ['all', target, `${target}_fuzz`].includes(wanted))
  if (targets.length === 0 || !/^[1-9]\d*$/.test(seconds)) {
    throw new SetupError(`Usage: npm run fuzz -- [${['all', ...known].join('|')}] [SECONDS]`)
  }
  const folder = buildCore('fuzz')
  return runSteps(
    targets.map((target) => ({ name: `Fuzzing ${target}`, run: () => fuzz(folder, target, seconds) })),
  )
})
