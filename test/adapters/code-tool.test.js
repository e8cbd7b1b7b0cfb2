// What the code tool must get right for every provider.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { toOpenAIAgentsTool } from 'codemode-isolate/openai-agents'
import { splitImages } from '../../dist/adapters/shared/images.js'

const PNG = 'iVBORw0KGgoAAAA='

function split(data, mimeType) {
  const { outcome, images } = splitImages({
    success: true,
    logs: [],
    result: { type: 'image', data, mimeType },
  })
  return [outcome.result.data, ...images.map((image) => [image.data, image.mimeType])]
}

test('an image is attached as plain base64, with the type that its bytes have', () => {
  for (const [data, mimeType] of [
    [`data:image/png;base64,${PNG}`, 'image/png'],
    [`DATA:image/png;charset=binary;base64,${PNG}`, undefined],
    [`${PNG.slice(0, 8)}\r\n${PNG.slice(8, -1)}\n`, 'image/PNG'],
    [PNG, 'image/jpeg'],
    [PNG, 'image/x-png'],
  ])
    assert.deepEqual(split(data, mimeType), ['[attached as image 1]', [PNG, 'image/png']])
  assert.deepEqual(split('_9j_4A', 'image/jpg')[1], ['/9j/4A==', 'image/jpeg'])
})

test('an image that providers refuse is not attached', () => {
  for (const mimeType of ['image/svg+xml', 'image/bmp', 'image/heic'])
    assert.match(split('PHN2Zy8+', mimeType).join(), /^\[not attached: .*WebP\]$/)
  for (const data of ['', 'https://example.com/a.png', '<svg/>'])
    assert.deepEqual(split(data, 'image/png'), [data])
})

test('optional inputs are nullable in strict mode, and null is taken for none', async () => {
  const tools = { ping: { description: 'Pings', execute() {} } }
  const mode = createCodeMode({ tools, discovery: 'search', store: new MemoryStore() })
  const [code, search] = [mode.tool, mode.searchTool].map(toOpenAIAgentsTool)
  for (const [{ strict, parameters }, key, type] of [
    [code, 'retryOf', 'string'],
    [search, 'limit', 'integer'],
  ]) {
    assert.deepEqual([strict, parameters.required], [true, Object.keys(parameters.properties)])
    assert.deepEqual(parameters.properties[key].type, [type, 'null'])
  }
  assert.equal((await code.invoke(undefined, '{"code":"return 1","retryOf":null}')).result, 1)
  assert.equal((await search.invoke(undefined, '{"query":"ping","limit":null}'))[0].name, 'external_ping')
})

test('an id that providers refuse gets one warning', (t) => {
  const { mock } = t.mock.method(process, 'emitWarning', () => {})
  for (const id of ['run.code', 'run.code', 'x'.repeat(60), 'run-code_2'])
    createCodeMode({ tools: {}, id, discovery: 'search' })
  const names = mock.calls.map((call) => /tool name "(.*?)"/.exec(call.arguments[0])?.[1]).filter(Boolean)
  assert.deepEqual(names, ['run.code', `${'x'.repeat(60)}_search`])
})
