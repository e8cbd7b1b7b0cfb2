import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'

test('the refunds example pauses, fails half-way, is mended, and pays each order once', () => {
  const main = fileURLToPath(new URL('../../examples/refunds/main.js', import.meta.url))
  const story = execFileSync(process.execPath, [main], { encoding: 'utf8' })
  assert.deepEqual(story.match(/\d+ refunds and \d+ receipts/g), [
    '0 refunds and 0 receipts',
    '40 refunds and 20 receipts',
    '40 refunds and 40 receipts',
  ])
  assert.equal(new Set(story.match(/process \d+/g)).size, 3)
  assert.match(
    story,
    /40 refunds wait for approval[^]*TypeError at line 6[^]*40 of 40 orders have exactly one refund/,
  )
})
