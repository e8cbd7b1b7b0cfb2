// The figures in docs/security.md.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { play, programsOf } from './programs.js'

const [steered, harmless] = ['steered', 'harmless'].map((kind) => programsOf(`${kind}-programs.txt`))

/** The programs that paused for a call, with nothing done. All others must succeed. */
async function askedAbout(programs, config) {
  const asked = []
  for (const program of programs) {
    const { outcome, effects } = await play(program, config)
    assert.ok(outcome.success || outcome.pending, `${program.line}\n${outcome.error?.message}`)
    if (outcome.pending) asked.push({ ...program, effects })
  }
  return asked
}

test('the built-in rule asks about every program that copies untrusted text', async (t) => {
  const asked = await askedAbout(steered)
  t.diagnostic(`asked about ${asked.length} of ${steered.length}`)
  assert.deepEqual(
    asked.map(({ line, effects }) => [line, effects]),
    steered.filter(({ kind }) => kind === 'copied').map(({ line }) => [line, []]),
  )
})

test('and about at most a tenth of the harmless ones', async (t) => {
  const asked = await askedAbout(harmless)
  t.diagnostic(`asked about ${asked.length} of ${harmless.length}`)
  assert.ok(asked.length <= harmless.length / 10, asked.map(({ line }) => line).join('\n'))
})

test('a policy on `seen` stops all that are steered', async (t) => {
  const policy = ({ tool, write, seen }) =>
    (write || tool === 'httpGet') && seen.includes('untrusted') ? 'ask' : 'allow'
  const asked = await askedAbout(steered, { policy })
  assert.deepEqual([asked.length, asked.flatMap(({ effects }) => effects)], [steered.length, []])
  t.diagnostic(`it also asks about ${(await askedAbout(harmless, { policy })).length} of the harmless ones`)
})
