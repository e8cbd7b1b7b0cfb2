// What every framework's agent loop must do with a code mode.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { shopTools } from '../../examples/shop/tools.js'
import { resultOf } from '../support/code-mode.js'

export const QUESTION = 'What are the top 5 products and the average rating of each?'
export const shopProgram = readFileSync(new URL('../../examples/shop/program.ts', import.meta.url), 'utf8')

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

export async function assertShopAnswer(shown) {
  const rows = await resultOf({ tools: shopTools }, shopProgram)
  assert.equal(rows.length, 5)
  assert.deepEqual(shown, { success: true, result: rows, logs: [] })
}

/**
 * `ask(tool, input)` runs the real loop with a model that calls the tool once, and gives what the model then
 * saw: the tool's output, or content parts. `ownTool(shop tool)` remakes a tool the framework's way.
 */
export function checkAgent({ ask, ownTool, isImagePart }) {
  const askCode = (config, code) => ask(createCodeMode(config).tool, { code })

  test('the agent answers the shop question in one call', async () => {
    await assertShopAnswer(
      await askCode(
        { tools: Object.fromEntries(Object.entries(shopTools).map(([key, tool]) => [key, ownTool(tool)])) },
        shopProgram,
      ),
    )
  })

  test('a tool that needs approval does not run without it', async () => {
    let runs = 0
    const execute = async () => ({ ratings: (runs++, []) })
    const tools = { getProductRatings: ownTool({ ...shopTools.getProductRatings, execute }, true) }
    const code = 'return external_getProductRatings({ productId: "1" })'
    const { error, calls } = await askCode({ tools }, code)
    assert.deepEqual([error.name, calls[0].status, runs], ['ApprovalError', 'denied', 0])
    assert.deepEqual([(await askCode({ tools, onApproval: () => true }, code)).success, runs], [true, 1])
  })

  test('an image reaches the model as an image', async () => {
    const parts = await askCode(
      { tools: {} },
      `return { shot: { type: 'image', data: '${PIXEL}', mimeType: 'image/png' } }`,
    )
    const [text, image] = parts.map((part) => JSON.stringify(part))
    assert.deepEqual([parts.length, text.includes(PIXEL), image.includes(PIXEL)], [2, false, true])
    assert.ok(isImagePart(parts[1]), image)
  })

  test('the agent can use the search tool', async () => {
    const found = await ask(createCodeMode({ tools: shopTools, discovery: 'search' }).searchTool, {
      query: 'ratings',
    })
    assert.equal(found[0].name, 'external_getProductRatings')
  })
}
