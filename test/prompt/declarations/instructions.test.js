import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { renderInstructions, renderToolDescription } from '../../../dist/prompt/instructions.js'
import { defaultLimits } from '../../../dist/base/limits.js'
import { shownTool } from '../../support/catalogs.js'

const base = {
  id: 'run_code',
  tools: [shownTool('add')],
  discovery: 'inline',
  timeout: 5000,
  limits: { ...defaultLimits(5000), maxCalls: 77 },
  traits: { engine: 'v8', memoryLimitMb: 64 },
  unisolated: false,
}
const instructions = (changes) => renderInstructions({ ...base, ...changes })

test('they carry the id, the limits and the declarations', () => {
  for (const part of ['`run_code`', '5 s', '64 MB', '77 tool calls', '256 KiB', 'function external_add']) {
    assert.ok(instructions().includes(part), part)
  }
  assert.doesNotMatch(instructions(), /execute_typescript|searchTools|MCP|approval/)
})

test('they claim only what the transport does', () => {
  assert.match(instructions(), /no `import`.*network/)
  assert.doesNotMatch(instructions({ traits: undefined }), /network|memory|KiB/)
  assert.doesNotMatch(instructions({ traits: { engine: 'node' } }), /network|memory/)
  assert.match(instructions({ traits: { engine: 'node' }, unisolated: true }), /without isolation/)
})

test('with search they stay under 4,000 characters at 2,500 tools', () => {
  const tools = Array.from({ length: 2500 }, (_, n) =>
    shownTool(`quitealongservername${n % 100}_tool_${n}`, { fromMcp: true, mayNeedApproval: true }),
  )
  const text = instructions({ tools, discovery: 'search' })
  assert.ok(text.length < 4000, `${text.length} characters`)
  for (const part of [
    'run_code_search',
    'searchTools(',
    'describeTools(',
    'structuredContent',
    'ApprovalError',
  ]) {
    assert.ok(text.includes(part), part)
  }
  assert.match(renderToolDescription({ ...base, discovery: 'search' }), /run_code_search/)
})

test('on a foreign transport they show the search as that transport defines it', async () => {
  const AsyncFunction = (async () => {}).constructor
  const transport = {
    requiresSandbox: false,
    async run({ program, toolIds, dispatch }) {
      const main = new AsyncFunction(...toolIds.map((id) => `external_${id}`), program)
      return {
        success: true,
        logs: [],
        result: await main(...toolIds.map((id) => (args) => dispatch(id, args))),
      }
    },
  }
  const tools = [{ id: 'add', execute: () => 0 }]
  const { tool, instructions: text } = createCodeMode({ tools, discovery: 'search' }, transport)
  assert.doesNotMatch(text + tool.description, /\b(search|describe)Tools/)
  assert.match(text, /function external_searchTools\(input: \{ query: string/)
  assert.match(text, /function external_describeTools\(input: \{ names: string\[\]/)

  const [call] = /external_searchTools\(.*?\)/.exec(tool.description)
  const { result } = await tool.execute({
    code: `const query = 'add'; return [await ${call}, await external_describeTools({ names: ['add'] })]`,
  })
  assert.deepEqual(
    result.map(([found]) => found.name),
    ['external_add', 'external_add'],
  )
})
