// The checks, with default settings, on the labelled programs. ./figures.js prints the figures.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { withoutCatalogs } from '../support/catalogs.js'
import { CORPORA, outcomesOf, TRICKY } from './corpora.js'

/** How many wrong programs are missed, and how many sound ones are warned of. */
const KNOWN = { plain: [0, 1], edge: [1, 4], fresh: [4, 3] }

const listed = (outcomes) => outcomes.map(({ code, said }) => `${code}\n${said}`).join('\n\n')

for (const { name, tools, wrong, sound } of CORPORA) {
  const [misses, warnings] = KNOWN[name]

  test(`wrong programs are told the right name: ${name}`, async (t) => {
    if (withoutCatalogs) t.diagnostic(`Programs over the real catalogs were left out: ${withoutCatalogs}`)
    const missed = (await outcomesOf(wrong, { tools })).filter(({ isCaught }) => !isCaught)
    assert.ok(missed.length <= misses, listed(missed))
  })

  test(`no sound program is refused, and few are warned of: ${name}`, async () => {
    const outcomes = await outcomesOf(sound, { tools })
    assert.equal(listed(outcomes.filter(({ error }) => error)), '')
    const warned = outcomes.filter(({ said }) => said !== '')
    assert.ok(warned.length <= warnings, listed(warned))
  })
}

test('programs that were written to mislead the checks get no warning', async () => {
  const outcomes = await outcomesOf(TRICKY, { tools: CORPORA[0].tools })
  assert.equal(listed(outcomes.filter(({ said }) => said !== '')), '')
})
