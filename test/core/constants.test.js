// What TypeScript takes from the core's headers.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { defaultLimits } from '../../dist/base/limits.js'
import { RUN_FUNCTIONS, SETTING_NAMES } from '../../dist/core/constants.js'
import { Catalog } from '../../dist/core/catalog.js'
import { loadCore } from '../../dist/core/load.js'
import { settingsFor } from '../../dist/core/settings.js'
import { loadWasmCore } from '../../dist/core/wasm.js'

const settings = settingsFor(defaultLimits(1000), { timeout: 1000, memoryBytes: 1 << 20 })

test('every setting of the core gets a number', () => {
  assert.deepEqual(
    SETTING_NAMES.filter((_, at) => Number.isNaN(settings[at])),
    [],
  )
})

for (const [build, load] of Object.entries({ addon: loadCore, WebAssembly: loadWasmCore })) {
  test(`the ${build} has every function of a run, and each is harmless once the run is freed`, () => {
    const core = load()
    const run = core.openRun(new Catalog([]).compiledBy(core), settings, () => {})
    run.begin('é', 'return 1')
    run.fail('{"name":"É"}')
    assert.equal(JSON.parse(run.outcome()).error.name, 'É')
    run.free()
    for (const [name, [, result]] of Object.entries(RUN_FUNCTIONS))
      assert.equal(run[name]() || undefined, undefined, `${name} gives ${result}`)
  })
}
