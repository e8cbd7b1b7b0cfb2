// V8's flags hold for the whole process, but those that were meant for the host must not change a run.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runRunawayScript } from '../../support/script.js'

/** The result, or the error's name, of each program in a host that was started with `flag`. */
async function outcomesUnder(flag, ...programs) {
  const ran = await runRunawayScript(
    `import { createCodeMode, IsolatedVmCodeModeTransport } from 'codemode-isolate'
    const { tool } = createCodeMode({ tools: {} }, new IsolatedVmCodeModeTransport({ memoryLimitMb: 64 }))
    for (const code of ${JSON.stringify(programs)}) {
      const { result, error } = await tool.execute({ code })
      console.log(result ?? error.name)
    }`,
    { flags: ['--no-node-snapshot', flag] },
  )
  assert.equal(ran.exit, 0, ran.stderr)
  return ran.stdout.split('\n')
}

/** Allocates `total` megabytes, of which the last `kept` stay alive. */
const churn = (total, kept) => `const blocks = []
  for (let i = 0; i < ${total}; i++) blocks[i % ${kept}] = new Array(2 ** 17).fill(0.5)
  return blocks.length`

for (const megabytes of [4096, 32]) {
  test(`the memory limit is the transport's under --max-old-space-size=${megabytes}`, async () => {
    const outcomes = await outcomesUnder(
      `--max-old-space-size=${megabytes}`,
      churn(100, 100),
      churn(600, 40),
      churn(70, 70),
    )
    assert.deepEqual(outcomes, ['MemoryLimitError', '40', 'MemoryLimitError'])
  })
}

test("a program's error does not abort a host that has --abort-on-uncaught-exception", async () => {
  const outcomes = await outcomesUnder('--abort-on-uncaught-exception', 'return /(/', 'null.x', 'return 1')
  assert.deepEqual(outcomes, ['SyntaxError', 'TypeError', '1'])
})
