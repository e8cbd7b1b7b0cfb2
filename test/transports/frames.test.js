// The byte stream from a helper, and the tables that TypeScript mirrors from the core's headers.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { requireAddon } from '../../dist/core/addon.js'
import { CALL_STATUSES, FrameType, Start, Stop, Wait } from '../../dist/core/frames.js'
import { settingsFor } from '../../dist/core/settings.js'
import { FrameReader, FrameWriter } from '../../dist/transports/process/frame-stream.js'

function tableIn(header, macro) {
  const text = readFileSync(new URL(`../../csrc/${header}`, import.meta.url), 'utf8')
  const [definition] = text.match(new RegExp(`#define ${macro}\\(X\\)(.*\\\\\\n)*.*`))
  return [...definition.matchAll(/\bX\((\w+)[,)]/g)].map(([, name]) => name)
}

test('frame types, settings and the other lists match the core', () => {
  const numbered = (names) => Object.fromEntries(names.map((name, index) => [name, index]))
  assert.deepEqual(FrameType, numbered(tableIn('base/frame.h', 'CM_FRAME_TYPES')))
  assert.deepEqual(Stop, numbered(tableIn('base/frame.h', 'CM_STOPS')))
  assert.deepEqual(Start, numbered(tableIn('run/run.h', 'CM_STARTS')))
  const waits = tableIn('run/run.h', 'CM_WAITS')
  assert.deepEqual(Wait, numbered(waits.slice(0, waits.indexOf('TOOL'))))
  assert.deepEqual(
    CALL_STATUSES.map((status) => status.toUpperCase().replace('-', '_')),
    tableIn('run/run.h', 'CM_CALL_STATUSES'),
  )

  const names = tableIn('base/settings.h', 'CM_SETTINGS').map((name) =>
    name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
  )
  const values = numbered(names)
  const settings = settingsFor(values, {
    ...values,
    timeout: values.timeoutMs,
    spentMs: values.spentUs / 1000,
  })
  assert.deepEqual([...settings], [...names.keys()])
})

function encode(frames) {
  const written = []
  const writer = new FrameWriter({ write: (bytes) => written.push(bytes) })
  for (const frame of frames) writer.send(...frame)
  writer.flush()
  return Buffer.concat(written)
}

test('frames survive any chunking', () => {
  const frames = [
    [1, 13, 2, 3, '{"é":"😀"}'],
    [2 ** 32 - 1, 17, 0, 0, ''],
    [1, 15, 0, 0, 'x\0'.repeat(40)],
  ]
  const bytes = encode(frames)
  for (let size = 1; size <= bytes.length; size++) {
    const read = []
    const reader = new FrameReader(requireAddon('test'), (...frame) => read.push(frame))
    reader.maxTextBytes = 100
    for (let at = 0; at < bytes.length; at += size) reader.push(bytes.subarray(at, at + size))
    assert.deepEqual(read, frames)
  }
})

test('an oversized frame is refused by its header', () => {
  const reader = new FrameReader(requireAddon('test'), assert.fail)
  reader.maxTextBytes = 100
  assert.throws(() => reader.push(encode([[1, 13, 0, 0, 'x'.repeat(101)]]).subarray(0, 20)), /101 bytes/)
})
