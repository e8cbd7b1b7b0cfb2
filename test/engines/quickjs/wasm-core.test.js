import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { FIRST_NOTICE, Notice } from '../../../dist/core/constants.js'
import { Match } from '../../../dist/core/core.js'
import { FrameType } from '../../../dist/core/frames.js'
import { matchPattern } from '../../../dist/core/patterns.js'
import { settingsFor } from '../../../dist/core/settings.js'
import { coreModule, loadWasmCore } from '../../../dist/core/wasm.js'
import { WasmCore } from '../../../dist/core/wasm-core.js'
import { defaultLimits } from '../../../dist/base/limits.js'

const catalogOf = (core, input) =>
  core.compileCatalog(JSON.stringify([{ id: 't', name: 'external_t', input }]), matchPattern)

const settingsWith = (limits, programBytes) =>
  settingsFor(
    { ...defaultLimits(20_000), ...limits },
    { timeout: 20_000, memoryBytes: 2 ** 26, programBytes },
  )

function open(core, catalog, { match = matchPattern, limits, onFrame } = {}) {
  const frames = []
  const emit = (type, id, detail, text) => {
    frames.push({ type, id, text })
    onFrame?.(gate, type)
  }
  const gate = core.openGate(catalog, settingsWith(limits), emit, match)
  const call = (json) => gate.feed(FrameType.GUEST_CALL, 1, 0, `external_t\n${json}`)
  return { gate, frames, call, error: () => JSON.parse(frames.at(-1).text) }
}

function openRun(core, catalog, programBytes) {
  const outcomes = []
  const hear = (_extra, type) =>
    type === FIRST_NOTICE + Notice.ENDED && outcomes.push(JSON.parse(run.outcome()))
  const run = core.openRun(catalog, settingsWith({}, programBytes), hear)
  return { outcomes, tick: () => run.tick() }
}

const core = loadWasmCore()

test('patterns and subjects keep NUL, lone surrogates and a leading BOM', () => {
  const pattern = '\ufeff\0\ud800é'
  const subjects = ['', '\ufeffa\0\udfff😀\ud83d한']
  for (const subject of subjects) {
    const seen = []
    const match = (...texts) => (seen.push(texts), Match.YES)
    open(core, catalogOf(core, { pattern }), { match }).call(JSON.stringify(subject))
    assert.deepEqual(seen, [[pattern, subject]])
  }
})

test('a broken schema throws the message of the core', () => {
  assert.throws(() => catalogOf(core, { pattern: '(' }), /\bt\b.*pattern/s)
})

test('the receiver of a frame may call the gate again, and free it', () => {
  const { frames, call, gate } = open(core, catalogOf(core, true), {
    onFrame(gate, type) {
      if (type === FrameType.GATE_RESULT) return gate.free()
      gate.feed(FrameType.EVENT_RESULT, 1, 0, '"pong"')
      gate.feed(FrameType.GUEST_RESULT, 0, 0, gate.nextEvent().text)
    },
  })
  call('{}')
  assert.equal(frames.at(-1).text, '"pong"')
  call('{}')
  assert.equal(gate.check(0), Infinity)
  assert.deepEqual(
    frames.map(({ type }) => type),
    [FrameType.GATE_CALL, FrameType.GATE_RESULT],
  )
})

test('a run that ends as it opens says so on the first tick', () => {
  const { outcomes, tick } = openRun(core, catalogOf(core, true), 2 ** 21)
  assert.deepEqual(outcomes, [])
  tick()
  assert.match(outcomes[0].error.message, /maxProgramBytes/)
})

test('an oversized text is refused without being copied in', () => {
  const own = new WasmCore(coreModule())
  const { call, error } = open(own, catalogOf(own, true), { limits: { maxArgumentBytes: 1000 } })
  call(JSON.stringify('x'.repeat(2e7)))
  assert.match(error().message, /20000002 bytes.*maxArgumentBytes/)
  assert.ok(own.memoryBytes < 1e7)
})

test('the stack holds the deepest value against a recursive schema', () => {
  const tree = { anyOf: [{ type: 'number' }, { type: 'array', items: { $ref: '#' } }] }
  const { call, frames } = open(core, catalogOf(core, tree), { limits: { maxDepth: 1000 } })
  call(`${'['.repeat(1000)}1${']'.repeat(1000)}`)
  assert.equal(frames[0].type, FrameType.GATE_CALL, frames[0].text)
})

test('an exception through the core fails its gates and runs, and the next is sound', () => {
  const own = new WasmCore(coreModule())
  const catalog = catalogOf(own, { pattern: '^a' })
  const bystander = open(own, catalog)
  const run = openRun(own, catalog)
  const broken = open(own, catalog, { match: () => assert.fail('unwound') })
  broken.call('"a"')
  bystander.gate.check(0)
  run.tick()
  for (const error of [broken.error(), bystander.error(), run.outcomes[0].error])
    assert.equal(error.name, 'EngineError')

  const next = open(own, catalog)
  next.call('"b"')
  assert.equal(next.frames[0].type, FrameType.GATE_COMPLAINT)
})

test('catalogs are freed when they are collected', async () => {
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc')
  const own = new WasmCore(coreModule())
  const megabyte = { const: 'x'.repeat(2 ** 20) }
  for (let round = 0; round < 24; round++) {
    catalogOf(own, megabyte)
    collect()
    await sleep(1)
  }
  assert.ok(own.memoryBytes < 16 * 2 ** 20, `${own.memoryBytes} bytes`)
})
