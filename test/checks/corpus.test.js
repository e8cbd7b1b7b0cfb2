// The figures in docs/checks.md. With TYPE_CHECK_CORPUS=1 the programs also go through the type check.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { withoutCatalogs } from '../support/catalogs.js'
import { programsOf, tools } from './corpus-tools.js'

async function outcomesOf(file, types) {
  const { tool } = createCodeMode({ tools, checks: { types } })
  const programs = programsOf(file).filter(({ needsCatalogs }) => !(withoutCatalogs && needsCatalogs))
  for (const program of programs) {
    const { success, error, warnings = [] } = await tool.execute({ code: program.code })
    Object.assign(program, { success, said: [error?.message ?? [], warnings].flat().join('\n') })
  }
  return programs
}

/** Prints how many of the programs the test picks, and gives those. */
function count(t, label, programs, picks) {
  const picked = programs.filter(picks)
  const heldOut = (list) => list.filter(({ isHeldOut }) => isHeldOut).length
  t.diagnostic(
    `${label}: ${picked.length} of ${programs.length}; held out, ${heldOut(picked)} of ${heldOut(programs)}`,
  )
  if (withoutCatalogs) t.diagnostic(`Programs over the real catalogs were left out: ${withoutCatalogs}`)
  return picked.map(({ code, said }) => `${code}\n${said}`)
}

for (const types of [false, true]) {
  const options = { skip: types && !process.env.TYPE_CHECK_CORPUS && 'set TYPE_CHECK_CORPUS=1' }

  test(`nine in ten wrong programs are told the right name, with types: ${types}`, options, async (t) => {
    const wrong = await outcomesOf('wrong-programs.txt', types)
    const missed = count(t, 'missed', wrong, ({ expected, said }) => !expected.test(said))
    assert.ok(missed.length <= 0.1 * wrong.length, missed.join('\n\n'))
  })

  test(`no sound program is refused, and few are warned of, with types: ${types}`, options, async (t) => {
    const sound = await outcomesOf('sound-programs.txt', types)
    assert.deepEqual(
      count(t, 'refused', sound, ({ success }) => !success),
      [],
    )
    const warned = count(t, 'warned of', sound, ({ said }) => said !== '')
    assert.ok(warned.length <= 0.02 * sound.length, warned.join('\n\n'))
    assert.deepEqual(
      (await outcomesOf('tricky-programs.txt', types)).filter(({ said }) => said !== ''),
      [],
    )
  })
}
