// The tables that TypeScript mirrors from the core's headers.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import {
  CALL_STATUSES,
  FrameType,
  MAX_BACKLOG_BYTES,
  PREVIEW_LENGTH,
  Start,
  Stop,
  Wait,
} from '../../dist/core/frames.js'
import { settingsFor } from '../../dist/core/settings.js'

const textOf = (header) => readFileSync(new URL(`../../csrc/${header}`, import.meta.url), 'utf8')

function tableIn(header, macro) {
  const [definition] = textOf(header).match(new RegExp(`#define ${macro}\\(X\\)(.*\\\\\\n)*.*`))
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

test('the sizes of a preview and of the backlog match the core', () => {
  const sizeOf = (macro) => {
    const [, count, shift = 0] = textOf('base/frame.h').match(`#define ${macro} \\D*(\\d+)(?: << (\\d+))?`)
    return count << shift
  }
  assert.equal(PREVIEW_LENGTH, sizeOf('CM_PREVIEW_BYTES'))
  assert.equal(MAX_BACKLOG_BYTES, sizeOf('CM_MAX_BACKLOG_BYTES'))
})
