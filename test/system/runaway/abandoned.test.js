// Threads that cannot be stopped are capped, and their host still exits with its own code.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runRunawayScript } from '../../support/script.js'

test('past the cap the isolate transport refuses, and the default goes on', async () => {
  const ran = await runRunawayScript(`
    import { createCodeMode, IsolatedVmCodeModeTransport } from 'codemode-isolate'
    const run = (code, timeout, transport) => createCodeMode({ tools: {}, timeout }, transport).tool.execute({ code })
    const isolate = new IsolatedVmCodeModeTransport({ memoryLimitMb: 8 })
    let outcome = await run('const byId = []; byId[4e9] = 1; byId.forEach(() => {})', 300, isolate)
    while (outcome.error?.name !== 'EngineError') {
      outcome = await run('let s = "abcde"; for (let i = 0; i < 23; i++) s += s; s.toUpperCase()', 3000, isolate)
    }
    console.log(outcome.error.message)
    console.log((await run('return 2', 3000)).result, (await run('return 3', 3000)).result)
    process.on('exit', () => (process.exitCode = 7))`)
  assert.match(ran.stdout, /ProcessCodeModeTransport.*\n2 3$/)
  assert.doesNotMatch(ran.stderr, /CodeModeWarning/)
  assert.equal(ran.exit, 7)
})

for (const [ending, exit] of [
  ['process.exitCode = 4', 4],
  ['process.exit(5)', 5],
  ['throw new Error("boom")', 1],
]) {
  test(`a host whose lost thread is still collecting garbage ends well on ${ending}`, async () => {
    const ran = await runRunawayScript(`
      import { createCodeMode, IsolatedVmCodeModeTransport } from 'codemode-isolate'
      const { tool } = createCodeMode({ tools: {} }, new IsolatedVmCodeModeTransport({ memoryLimitMb: 64 }))
      console.log((await tool.execute({ code: "JSON.parse('[' + '{},'.repeat(1.5e7) + '{}]')" })).error.name)
      ${ending}`)
    assert.deepEqual([ran.stdout, ran.exit], ['MemoryLimitError', exit])
  })
}
