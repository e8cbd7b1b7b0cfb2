// Our transports and sandboxes inside Mastra's createCodeMode, and Mastra's sandboxes inside ours.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { after, before, describe, test } from 'node:test'
import * as ours from 'codemode-isolate'
import { E2BCodeModeTransport, E2BSandbox } from 'codemode-isolate/e2b'
import { QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { shopTools } from '../../examples/shop/tools.js'
import { API_KEY, startE2BStandIn } from '../support/e2b-stand-in.js'
import { assertAllEnd, runTree, temporaryDirectory } from '../support/sandbox.js'

const skip = Number(process.versions.node.split('.')[0]) < 22 && 'Mastra needs Node 22'
const code = readFileSync(new URL('../../examples/shop/program.ts', import.meta.url), 'utf8')

/** What the shop program has to find, worked out without it. */
async function expectedAnswer() {
  const { products } = await shopTools.getTopProducts.execute({ limit: 5 })
  const answer = []
  for (const { id, name } of products) {
    const { ratings } = await shopTools.getProductRatings.execute({ productId: id })
    const stars = ratings.reduce((sum, rating) => sum + rating.stars, 0)
    answer.push({
      product: name,
      averageRating: Number((stars / ratings.length).toFixed(2)),
      ratings: ratings.length,
    })
  }
  return { success: true, result: answer, logs: [] }
}

const BOUNDARIES = {
  isolate: () => [new ours.IsolatedVmCodeModeTransport()],
  process: () => [new ours.ProcessCodeModeTransport()],
  QuickJS: () => [new QuickJsCodeModeTransport()],
  stdio: () => [new ours.StdioCodeModeTransport(), new ours.LocalSandbox()],
  E2B: () => [new E2BCodeModeTransport(), new E2BSandbox({ apiKey: API_KEY })],
}

describe('with Mastra', { skip }, () => {
  let mastra, workspaces, tools, standIn, expected
  before(async () => {
    process.env.MASTRA_TELEMETRY_DISABLED = '1'
    mastra = await import('@mastra/core/tools')
    workspaces = await import('@mastra/core/workspace')
    tools = Object.fromEntries(Object.entries(shopTools).map(([id, tool]) => [id, mastra.createTool(tool)]))
    standIn = await startE2BStandIn()
    expected = await expectedAnswer()
  })
  after(() => standIn.close())

  const observe = { span: (_name, run) => run(), log() {} }

  for (const [name, create] of Object.entries(BOUNDARIES)) {
    test(`the ${name} transport runs the shop program in Mastra's createCodeMode`, async (t) => {
      const [transport, sandbox] = create()
      t.after(() => transport.close())
      const { tool } = mastra.createCodeMode({ tools, sandbox }, transport)
      assert.deepEqual(await tool.execute({ code }, { observe }), expected)

      const { error } = await tool.execute(
        { code: '\nawait external_getTopProducts({ limit: 500 })' },
        { observe },
      )
      assert.match(error.message, /limit/)
      assert.equal(error.line, 2)
    })
  }

  test("our LocalSandbox serves Mastra's own stdio transport", async () => {
    const { tool } = mastra.createCodeMode({ tools, sandbox: new ours.LocalSandbox() })
    assert.deepEqual(await tool.execute({ code }, { observe }), expected)
  })

  test("a workspace's sandbox is started, used, and left as it was", async (t) => {
    const workingDirectory = temporaryDirectory(t)
    const sandbox = new workspaces.LocalSandbox({ workingDirectory })
    const { tool } = ours.createCodeMode({ tools }, new ours.StdioCodeModeTransport())
    assert.deepEqual(
      await tool.execute({ code }, { workspace: new workspaces.Workspace({ sandbox }) }),
      expected,
    )
    assert.equal(sandbox.status, 'running')
    assert.deepEqual([await sandbox.processes.list(), readdirSync(workingDirectory)], [[], []])
  })

  test("an abort kills the whole tree in Mastra's LocalSandbox", async (t) => {
    const sandbox = new workspaces.LocalSandbox({ workingDirectory: temporaryDirectory(t) })
    const controller = new AbortController()
    const options = { abortSignal: controller.signal }
    const { started, outcome } = runTree(new ours.StdioCodeModeTransport(), sandbox, 'for (;;);', options)
    const pids = await started
    controller.abort()
    assert.equal((await outcome).error.name, 'AbortError')
    await assertAllEnd(pids)
  })
})
