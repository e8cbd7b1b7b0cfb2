// The clock is a counter of work done, so nothing here depends on the machine's speed.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { ToolSearch } from '../../../dist/prompt/search/index.js'
import { shownTool } from '../../support/catalogs.js'

test('building and searching let the event loop turn, however many searches wait', async (t) => {
  let reads = 0
  t.mock.method(performance, 'now', () => reads)
  const tools = Array.from({ length: 300 }, (_, n) => ({
    ...shownTool(`tool${n}`),
    get description() {
      reads++
      return 'Ships a parcel.'
    },
  }))

  const readsPerTurn = []
  let counted = 0
  let turn
  function watch() {
    readsPerTurn.push(reads - counted)
    counted = reads
    turn = setImmediate(watch)
  }
  watch()
  const search = new ToolSearch(tools)
  const answers = await Promise.all([
    ...Array.from({ length: 30 }, () => search.search('parcel', { limit: 300 })),
    search.describe(tools.map((tool) => tool.name)),
  ]).finally(() => clearImmediate(turn))
  readsPerTurn.push(reads - counted)

  for (const found of answers) assert.equal(found.length, 300)
  assert.ok(
    Math.max(...readsPerTurn) <= 10,
    `${Math.max(...readsPerTurn)} descriptions were read in one turn`,
  )
})

test('it works without setImmediate, as in a browser', () => {
  const script = `delete globalThis.setImmediate
    const { ToolSearch } = await import('${new URL('../../../dist/prompt/search/index.js', import.meta.url)}')
    const [found] = await new ToolSearch([{ id: 'ship', name: 'external_ship' }]).search('shipping')
    process.stdout.write(found.name)`
  assert.equal(String(execFileSync(process.execPath, ['--input-type=module', '-e', script])), 'external_ship')
})
