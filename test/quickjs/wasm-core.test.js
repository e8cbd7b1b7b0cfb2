import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { Match } from '../../dist/core/core.js'
import { FrameType } from '../../dist/core/frames.js'
import { matchPattern } from '../../dist/core/patterns.js'
import { settingsFor } from '../../dist/core/settings.js'
import { coreModule, loadWasmCore } from '../../dist/core/wasm.js'
import { WasmCore } from '../../dist/core/wasm-core.js'
import { defaultLimits } from '../../dist/base/limits.js'

const catalogOf = (core, input) =>
  core.compileCatalog(JSON.stringify([{ id: 't', name: 'external_t', input }]), matchPattern)

function open(core, catalog, { match = matchPattern, limits, onFrame, programBytes } = {}) {
  const frames = []
  const settings = settingsFor(
    { ...defaultLimits(20_000), ...limits },
    { timeout: 20_000, memoryBytes: 2 ** 26, programBytes },
  )
  const emit = (type, id, detail, text) => {
    frames.push({ type, id, text })
    onFrame?.(run, type, id)
  }
  const run = core.openRun(catalog, settings, emit, match)
  const call = (json) => run.feed(FrameType.GUEST_CALL, 1, 0, `external_t\n${json}`)
  return { run, frames, call, error: () => JSON.parse(frames.at(-1).text).error }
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

test('the receiver of a frame may call the run again, and free it', () => {
  const { frames, call, run } = open(core, catalogOf(core, true), {
    onFrame(run, type, id) {
      if (type === FrameType.DONE) return run.free()
      run.feed(FrameType.HOST_RESULT, id, 0, '"pong"')
      run.feed(FrameType.GUEST_RESULT, 0, 0, run.nextReply().text)
    },
  })
  call('{}')
  assert.equal(JSON.parse(frames.at(-1).text).result, 'pong')
  call('{}')
  assert.equal(run.check(0), Infinity)
  assert.deepEqual(
    frames.map(({ type }) => type),
    [FrameType.CALL, FrameType.DONE],
  )
})

test('a run that ends as it opens says so on the first check', () => {
  const { run, frames, error } = open(core, catalogOf(core, true), { programBytes: 2 ** 21 })
  assert.deepEqual(frames, [])
  assert.equal(run.check(0), Infinity)
  assert.match(error().message, /maxProgramBytes/)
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
  assert.equal(frames[0].type, FrameType.CALL, frames[0].text)
})

test('an exception through the core fails its runs, and the next run is sound', () => {
  const own = new WasmCore(coreModule())
  const catalog = catalogOf(own, { pattern: '^a' })
  const bystander = open(own, catalog)
  const broken = open(own, catalog, { match: () => assert.fail('unwound') })
  broken.call('"a"')
  bystander.run.check(0)
  for (const { error } of [broken, bystander]) assert.equal(error().name, 'EngineError')

  const next = open(own, catalog)
  next.call('"b"')
  assert.match(next.run.nextReply().text, /ValidationError/)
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
