import { createCodeMode } from 'codemode-isolate'
import { expect, test } from 'vitest'

test('a program runs with no flag and no transport', async () => {
  const { tool } = createCodeMode({ tools: { double: { execute: ({ n }) => n * 2 } } })
  expect(await tool.execute({ code: 'return external_double({ n: 21 })' })).toMatchObject({ result: 42 })
})
