// The Node versions that we ship a binary for, and test on.
import { existsSync, rmSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { withLock } from './lock.js'
import { cache, capture, isOnPath, run, say, SetupError } from './project.js'

export const NODE_MAJORS = [20, 22, 24, 26]

/**
 * A program from conda-forge, installed into .cache/ on first use.
 * @param {string} spec Such as `nodejs=24`.
 * @param {string} program
 * @param {string} alternative What a user can do instead of installing micromamba.
 */
export function fromCondaForge(spec, program, alternative) {
  const prefix = join(cache, 'conda', spec.replace('=', '-'))
  const path = join(prefix, 'bin', program)
  withLock('conda', () => {
    if (existsSync(path)) return
    if (!isOnPath('micromamba'))
      throw new SetupError(`Install micromamba to fetch ${spec}, or ${alternative}.`)
    say(`Installing ${spec} from conda-forge into .cache/conda`)
    rmSync(prefix, { recursive: true, force: true })
    capture('micromamba', [
      'create',
      '--yes',
      '--prefix',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      spec,
    ])
  })
  return path
}

/**
 * The one that $NODE_<major> names, else the running Node if it is of that version, else conda-forge's.
 * @param {number} major
 */
export function nodeBinary(major) {
  const given = process.env[`NODE_${major}`]
  if (given) {
    if (capture(given, ['--version']).startsWith(`v${major}.`)) return given
    throw new SetupError(`NODE_${major} (${given}) is not Node ${major}.`)
  }
  if (process.version.startsWith(`v${major}.`)) return process.execPath
  return fromCondaForge(`nodejs=${major}`, 'node', `set NODE_${major} to the path of a Node ${major} binary`)
}

/**
 * Runs a script on another Node, which is also the `node` that its children find.
 * @param {number} major
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export function runOnNode(major, args, env = {}) {
  const node = nodeBinary(major)
  run(node, args, {
    env: { ...process.env, ...env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` },
  })
}
