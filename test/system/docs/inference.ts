// Compiled with the samples, and never run: what the public types must infer and refuse.
import { createCodeMode as createMastraCodeMode } from '@mastra/core/tools'
import { type } from 'arktype'
import { createCodeMode, createTool, IsolatedVmCodeModeTransport, LocalSandbox } from 'codemode-isolate'
import * as v from 'valibot'
import { z } from 'zod'

const zodTool = createTool({
  id: 'zod',
  inputSchema: z.object({ n: z.string().transform(Number), unit: z.string().default('kg') }),
  outputSchema: z.object({ total: z.number(), kind: z.enum(['a', 'b']) }),
  requireApproval: ({ n }) => n > 1,
  execute: async ({ n, unit }, { abortSignal }) => ({
    total: abortSignal.aborted ? 0 : n + unit.length,
    kind: 'a',
  }),
})
;(await zodTool.execute({ n: '1' })).total satisfies number
zodTool.id satisfies 'zod'
// @ts-expect-error A direct call takes the schema's input side.
await zodTool.execute({ n: 1 })
// @ts-expect-error The reply must fit the output schema.
createTool({ id: 'wrong', outputSchema: z.number(), execute: () => 'text' })
// @ts-expect-error The input has no such key.
createTool({ id: 'wrong', inputSchema: v.object({ a: v.string() }), execute: ({ b }) => b })

const arkTool = createTool({ id: 'ark', inputSchema: type({ a: 'string' }), execute: ({ a }) => a.length })
;(await arkTool.execute({ a: '' })) satisfies number
const jsonTool = createTool({
  id: 'json',
  inputSchema: { type: 'object' },
  execute: ({ a }: { a: number }) => a,
})

const tools = { zodTool, arkTool, jsonTool, inline: { execute: async () => 1 } }
createCodeMode({ tools, discovery: 'search', sandbox: new LocalSandbox() }).searchTool.id satisfies string
createCodeMode({
  tools: [zodTool, { name: 'inline', execute: (input, context) => [input, context.abortSignal] }],
})
// @ts-expect-error Without search there may be no search tool.
createCodeMode({ tools }).searchTool.id satisfies string

createMastraCodeMode({ tools: { zodTool } }, new IsolatedVmCodeModeTransport())
