import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'

test('the jobs example reminds everyone once, and in another process chases only those who have not paid', () => {
  const main = fileURLToPath(new URL('../../examples/jobs/main.js', import.meta.url))
  const story = execFileSync(process.execPath, [main], { encoding: 'utf8' })
  assert.deepEqual(
    story.match(/(?<=\.com: )\w+: [A-C]|Process \d+ finds/g).map((line) => line.replace(/ \d+/, '')),
    ['Reminder: A', 'Reminder: B', 'Reminder: C', 'Process finds', 'Overdue: A', 'Overdue: C'],
  )
  assert.match(story, /A-17 chased\s+B-42 paid 120\.00\s+C-08 chased/)
})
