// What the benchmark and the soak share as commands: reading options and showing progress.
import { parseArgs } from 'node:util'

/**
 * @param {string} message
 * @returns {never}
 */
export function refuse(message) {
  console.error(`${message}\nSee --help.`)
  process.exit(2)
}

/**
 * @template {NonNullable<import('node:util').ParseArgsConfig['options']>} Options
 * @param {Options} options
 * @param {string} help
 */
export function readFlags(options, help) {
  if (process.argv.includes('--help')) {
    console.log(help)
    process.exit()
  }
  try {
    return parseArgs({ options }).values
  } catch (error) {
    refuse(/** @type {Error} */ (error).message)
  }
}

/**
 * @param {string} flag
 * @param {string} text
 * @param {number} min
 */
export function wholeNumber(flag, text, min) {
  if (!/^\d+$/.test(text) || Number(text) < min) {
    refuse(`--${flag} must be a whole number of at least ${min}, got "${text}".`)
  }
  return Number(text)
}

/**
 * @param {string} flag
 * @param {string} name
 * @param {string[]} known
 */
export function oneOf(flag, name, known) {
  if (!known.includes(name)) refuse(`--${flag}: "${name}" is none of ${known.join(', ')}.`)
  return name
}

/**
 * A line that stays. Progress goes to stderr, so that stdout holds the results alone.
 * @param {string} line
 */
export function progress(line) {
  activity('')
  console.error(line)
}

/**
 * A line that the next replaces. Only a terminal shows it.
 * @param {string} line
 */
export function activity(line) {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line.slice(0, process.stderr.columns - 1)}`)
}
