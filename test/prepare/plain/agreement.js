// The core's preparer may decline any text. What it accepts must come out as from the full parser.
import assert from 'node:assert/strict'
import vm from 'node:vm'
import { requireAddon } from '../../../dist/core/addon.js'
import { preparer } from '../../../dist/embedded/preparer.js'

const { preparePlain } = requireAddon('The test')
const prepareFully = vm.runInThisContext(preparer)

function compiles(code) {
  try {
    return Boolean(new vm.Script(code))
  } catch {
    return false
  }
}

/** Returns whether the core's version is the one that would run. */
export function assertAgreement(source) {
  const plain = preparePlain(source)
  if (!plain || !compiles(plain.code)) return false
  assert.deepEqual({ source, ...plain }, { source, ...prepareFully(source) })
  return true
}
