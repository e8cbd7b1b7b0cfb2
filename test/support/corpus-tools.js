// The tools that the model programs call, and the check of one case. Loads no Node module but `assert`.
import assert from 'node:assert/strict'

const numbers = (...names) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, { type: 'number' }])),
  required: names,
})

function sleep(ms, signal) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, null)
    signal?.addEventListener('abort', () => clearTimeout(timer), { once: true })
  })
}

const definitions = [
  {
    id: 'echo',
    description: 'Returns its input',
    inputSchema: { type: 'object' },
    execute: (input) => input,
  },
  { id: 'add', description: 'Adds', inputSchema: numbers('a', 'b'), execute: ({ a, b }) => ({ sum: a + b }) },
  {
    id: 'fail',
    description: 'Always throws',
    inputSchema: { type: 'object', properties: { message: { type: 'string' } } },
    execute({ message }) {
      throw Object.assign(new Error(message), { name: 'UpstreamError' })
    },
  },
  {
    id: 'list-items',
    description: 'Lists items',
    inputSchema: {
      type: 'object',
      properties: { limit: { type: 'integer', minimum: 1, maximum: 100, default: 3 } },
    },
    execute: ({ limit = 3 }) => ({
      items: Array.from({ length: limit }, (_, index) => ({ id: `i${index + 1}`, price: 10 * (index + 1) })),
    }),
  },
  {
    id: 'sleep',
    description: 'Waits',
    inputSchema: numbers('ms'),
    execute: ({ ms }, context) => sleep(ms, context?.abortSignal),
  },
]

/** `tools` is keyed by id. `entered` lists the id of every tool body that was entered, in order. */
export function createCorpusTools() {
  const entered = []
  const counted = (tool) => ({
    ...tool,
    async execute(input, context) {
      entered.push(tool.id)
      return tool.execute(input, context)
    },
  })
  return { tools: Object.fromEntries(definitions.map((tool) => [tool.id, counted(tool)])), entered }
}

/**
 * Checks an outcome against a case's `expect`; `calls` is how many tool bodies were entered. Beyond the corpus's keys
 * it takes `errorColumn`, `errorNotMatch`, and `warningsMatch` (one regex a warning, so `[]` means none).
 */
export function checkCase(expect, outcome, calls) {
  const shown = JSON.stringify(outcome).slice(0, 2000)
  const same = (key, actual) => {
    if (key in expect)
      assert.deepEqual(actual, expect[key], `${key} is not ${JSON.stringify(expect[key])}: ${shown}`)
  }
  const eachMatches = (key, entries = []) => {
    if (!(key in expect)) return
    assert.equal(entries.length, expect[key].length, `${key} has another length: ${shown}`)
    expect[key].forEach((pattern, index) => assert.match(entries[index], new RegExp(pattern)))
  }
  same('success', outcome.success)
  same('result', outcome.result)
  same('logs', outcome.logs)
  same('errorName', outcome.error?.name)
  same('errorLine', outcome.error?.line)
  same('errorColumn', outcome.error?.column)
  same('calls', calls)
  eachMatches('logsMatch', outcome.logs)
  eachMatches('warningsMatch', outcome.warnings)
  if ('errorMatch' in expect) assert.match(outcome.error.message, new RegExp(expect.errorMatch))
  if ('errorNotMatch' in expect) assert.doesNotMatch(outcome.error.message, new RegExp(expect.errorNotMatch))
}
