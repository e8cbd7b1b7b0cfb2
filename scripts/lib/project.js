// Where things are, and how the scripts talk and run programs. Imports nothing that needs installing.
import { spawnSync } from 'node:child_process'
import { accessSync, constants } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = join(fileURLToPath(import.meta.url), '../../..')
/** Everything that is downloaded. Ignored by git. */
export const cache = join(root, '.cache')

/** A failure whose message tells the user all there is to know, so that a stack would only hide it. */
export class SetupError extends Error {}

/**
 * Progress goes to stderr, since `npm pack --json` and gyp read stdout.
 * @param {string} message
 */
export function say(message) {
  console.error(`▸ ${message}`)
}

/**
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} options
 */
function spawnOrThrow(command, args, options) {
  const result = spawnSync(command, args, { cwd: root, maxBuffer: 2 ** 28, ...options, encoding: 'utf8' })
  if (result.status === 0) return result
  const cause = result.error?.message ?? result.signal ?? `exit code ${result.status}`
  const output = `${result.stdout ?? ''}${result.stderr ?? ''}`
  throw new SetupError(`${output}\`${[command, ...args].join(' ').slice(0, 200)}\` failed: ${cause}`)
}

/**
 * Runs a program in view of the user, and throws if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  spawnOrThrow(command, args, { stdio: 'inherit', ...options })
}

/**
 * Runs a program quietly and returns its stdout. If it fails, the error holds all its output.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function capture(command, args, options = {}) {
  return spawnOrThrow(command, args, options).stdout.trim()
}

/**
 * @param {string} command
 * @param {string[]} args
 * @param {string} [input]
 */
export function succeeds(command, args, input = '') {
  return spawnSync(command, args, { cwd: root, input, stdio: ['pipe', 'ignore', 'ignore'] }).status === 0
}

/** @param {string} program */
export function isOnPath(program) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK)
      return true
    } catch {
      return false
    }
  })
}

/**
 * Runs the body of a script from the repository's root, reports its failure, and says whether it succeeded.
 * @param {() => unknown} body
 */
export async function main(body) {
  process.chdir(root)
  try {
    await body()
    return true
  } catch (error) {
    console.error(error instanceof SetupError ? error.message : error)
    process.exitCode = 1
    return false
  }
}

/** @typedef {{ name: string, run: () => unknown }} Step */

/**
 * Runs every step, even after one has failed, and ends with a line for each.
 * @param {Step[]} steps
 */
export async function runSteps(steps) {
  const lines = []
  for (const step of steps) {
    say(step.name)
    const start = performance.now()
    const verdict = (await main(step.run)) ? 'passed' : 'FAILED'
    lines.push(`${verdict}  ${step.name} (${Math.round((performance.now() - start) / 1000)} s)`)
  }
  console.error(`\n${lines.join('\n')}\n`)
}
