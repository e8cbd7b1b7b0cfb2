// MCP tools that reach a program through a framework.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { z } from 'zod'
import { failureOf, needsNode22, resultOf, runProgram } from '../../support/code-mode.js'

const text = (text) => ({ content: [{ type: 'text', text }] })
const writesOf = async (tools, code) =>
  ((await runProgram({ tools }, `${code}; throw new Error()`)).writes ?? []).map(
    ({ tool, state }) => `${tool} ${state}`,
  )

describe('through a framework', needsNode22, async () => {
  const { createMCPClient } = await import('@ai-sdk/mcp')
  const { tool } = await import('@langchain/core/tools')
  const { createTool } = await import('@mastra/core/tools')

  async function aiSdkTools(t, options) {
    const server = new McpServer({ name: 'shop', version: '1' })
    server.registerTool('list', { annotations: { readOnlyHint: true } }, () => text('[{"id":1}]'))
    server.registerTool('pay', {}, () => text('{"paid":true}'))
    server.registerTool('fail', {}, () => ({ ...text('no funds'), isError: true }))
    server.registerTool('vanish', {}, () => new Promise(() => server.close()))
    const [transport, far] = InMemoryTransport.createLinkedPair()
    await server.connect(far)
    const client = await createMCPClient({ transport })
    t.after(() => client.close())
    return client.tools(options)
  }

  test('@ai-sdk/mcp gives data, and throws on isError', async (t) => {
    const tools = await aiSdkTools(t)
    assert.deepEqual(await resultOf({ tools }, 'return external_list({})'), [{ id: 1 }])
    assert.deepEqual(
      (await resultOf({ tools }, 'return external_list.raw({})')).content,
      text('[{"id":1}]').content,
    )
    const { name, message } = await failureOf({ tools }, 'return external_fail({})')
    assert.deepEqual([name, message], ['McpToolError', 'no funds'])
    const code =
      'await external_list({}); await external_pay({}); await external_fail({}).catch(() => {}); await external_vanish({})'
    assert.deepEqual(await writesOf(tools, code), ['pay done', 'fail failed', 'vanish unknown'])
  })

  test('and likewise with schemas of its own', async (t) => {
    const schema = (outputSchema) => ({ inputSchema: z.object({}), outputSchema })
    const paid = z.object({ paid: z.boolean() })
    const tools = await aiSdkTools(t, { schemas: { pay: schema(paid), fail: schema(paid) } })
    assert.deepEqual(await resultOf({ tools }, 'return external_pay({})'), { paid: true })
    assert.equal((await failureOf({ tools }, 'return external_fail({})')).message, 'no funds')
    const strict = await aiSdkTools(t, { schemas: { pay: schema(z.string()) } })
    assert.deepEqual(await writesOf(strict, 'await external_pay({})'), ['pay done'])
  })

  test('readOnlyHint makes a read, wherever the framework keeps it', async () => {
    const execute = () => 1
    for (const readOnlyHint of [true, false]) {
      const annotations = { readOnlyHint }
      for (const made of [
        createTool({ id: 't', description: '', mcp: { annotations }, execute }),
        tool(execute, { name: 't', schema: z.object({}), metadata: { annotations } }),
        { __toolSide: 'server', name: 't', metadata: { mcp: { annotations } }, execute },
      ])
        assert.deepEqual(await writesOf([made], 'await external_t({})'), readOnlyHint ? [] : ['t done'])
    }
  })

  test('a write is done if only its reply is refused, and unknown if it says so or times out', async () => {
    const { tool: openAiTool } = await import('@openai/agents')
    const schema = z.object({})
    const outputSchema = z.object({ n: z.number() })
    const lost = () => Promise.reject(Object.assign(new Error('lost'), { unknownOutcome: true }))
    const openAi = (options) => openAiTool({ name: 't', description: '', parameters: schema, ...options })
    for (const [made, state] of [
      [createTool({ id: 't', description: '', outputSchema, execute: () => ({}) }), 'done'],
      [createTool({ id: 't', description: '', execute: lost }), 'unknown'],
      [tool(lost, { name: 't', schema }), 'unknown'],
      [openAi({ outputSchema, execute: () => ({}) }), 'done'],
      [openAi({ errorFunction: null, execute: lost }), 'unknown'],
      [openAi({ timeoutMs: 5, execute: () => new Promise(() => {}) }), 'unknown'],
    ])
      assert.deepEqual(await writesOf([made], 'await external_t({})'), [`t ${state}`])
  })
})
