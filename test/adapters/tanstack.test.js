import assert from 'node:assert/strict'
import { test } from 'node:test'
import { chat, toolDefinition } from '@tanstack/ai'
import { fakeText } from '@tanstack/ai/testing'
import { createCodeMode } from 'codemode-isolate'
import { z } from 'zod'
import { failureOf, resultOf } from '../support/code-mode.js'
import { checkAgent, QUESTION } from './agent-checks.js'

async function ask(tool, input, options) {
  const adapter = fakeText()
  let shown
  const chatStream = adapter.chatStream.bind(adapter)
  adapter.chatStream = (request) => ((shown = request.messages.at(-1)), chatStream(request))
  adapter.setResponses([{ toolCalls: [{ name: tool.name, input }] }, { text: 'Done.' }])
  const messages = [{ role: 'user', content: QUESTION }]
  await chat({ adapter, messages, tools: [tool], threadId: 'thread', stream: false, ...options })
  assert.equal(shown.role, 'tool')
  return typeof shown.content === 'string' ? JSON.parse(shown.content) : shown.content
}

checkAgent({
  ask,
  ownTool: ({ id, execute, ...rest }, needsApproval) =>
    toolDefinition({ ...rest, name: id, needsApproval }).server(execute),
  isImagePart: (part) => part.type === 'image' && part.source.mimeType === 'image/png',
})

const definition = toolDefinition({
  name: 'look',
  description: '',
  inputSchema: z.object({ n: z.number().default(1) }),
})
const look = definition.server(({ n }, { context, emitCustomEvent }) => {
  emitCustomEvent('progress', {})
  return { n, context }
})

test("a tool is validated and gets the chat's context", async () => {
  const code = 'return external_look()'
  const { result } = await ask(createCodeMode({ tools: [look] }).tool, { code }, { context: { user: 'ada' } })
  assert.deepEqual(result, { n: 1, context: { user: 'ada' } })
  assert.deepEqual(await resultOf({ tools: [look] }, code), { n: 1 })
  assert.equal(
    (await failureOf({ tools: [look] }, 'await external_look({ n: "x" })')).name,
    'ValidationError',
  )
})

test('a definition or a client tool is refused at set-up', () => {
  for (const tool of [definition, definition.client(() => 1)]) {
    assert.throws(() => createCodeMode({ tools: [tool] }), /"look" cannot be called/)
  }
})
