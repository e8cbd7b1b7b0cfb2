// Shorthands for tests of the API.
import assert from 'node:assert/strict'
import { createCodeMode } from 'codemode-isolate'

/** Runs a program on the default transport. */
export function runProgram(config, code, context) {
  return createCodeMode(config).tool.execute({ code }, context)
}

export async function resultOf(config, code, context) {
  const outcome = await runProgram(config, code, context)
  assert.equal(outcome.success, true, JSON.stringify(outcome.error))
  return outcome.result
}

export async function failureOf(config, code, context) {
  const outcome = await runProgram(config, code, context)
  assert.equal(outcome.success, false, `The program returned ${JSON.stringify(outcome.result)}`)
  return { ...outcome.error, statuses: outcome.calls.map((call) => call.status) }
}

/** A promise that the test settles. */
export function gate() {
  let open
  const opened = new Promise((resolve) => (open = resolve))
  return { open, opened }
}

export const needsNode22 = { skip: Number.parseInt(process.versions.node) < 22 && 'needs Node 22 or later' }
