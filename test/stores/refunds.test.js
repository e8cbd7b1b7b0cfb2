import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'

test('the refunds example pauses, fails half-way, is mended, and pays each order once, then shows a plan and an undo', () => {
  const main = fileURLToPath(new URL('../../examples/refunds/main.js', import.meta.url))
  const story = execFileSync(process.execPath, [main], { encoding: 'utf8' })
  assert.deepEqual(story.match(/\d+ refunds and \d+ receipts/g), [
    '0 refunds and 0 receipts',
    '40 refunds and 20 receipts',
    '40 refunds and 40 receipts',
  ])
  assert.equal(new Set(story.match(/process \d+/g)).size, 6)
  assert.deepEqual(story.match(/(?<=Vouchers: ).*/g), [
    '0 issued, 0 added, 0 removed, 0 voided.',
    '40 issued, 40 added, 0 removed, 0 voided.',
    '40 issued, 40 added, 40 removed, 40 voided.',
  ])
  assert.match(story, /The plan has 80 writes[^]*80 writes are undone/)
  assert.match(
    story,
    /40 refunds wait for approval[^]*TypeError at line 6[^]*40 of 40 orders have exactly one refund/,
  )
})
