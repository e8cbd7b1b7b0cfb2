// Shorthands for the checks, each of which gets `run(code, config?, context?)`.
import assert from 'node:assert/strict'

export const toolsOf = (functions, fields) =>
  Object.fromEntries(
    Object.entries(functions).map(([id, execute]) => [id, { id, description: id, execute, ...fields }]),
  )

export function assertFailure({ outcome }, name, pattern) {
  assert.equal(outcome.error?.name, name, JSON.stringify(outcome).slice(0, 1000))
  assert.equal(outcome.success, false)
  assert.match(outcome.error.message, pattern)
}

export function assertResult({ outcome }, result) {
  assert.deepEqual(outcome.error ?? outcome.result, result)
}
