// The bytes that reach the model, with and without code mode. They are the same on every transport.
import { z } from 'zod'
import { assertAnswer, programOf, WORKLOADS } from '../lib/workloads.js'
import { count, figure } from '../report/format.js'
import { WORK } from './work.js'

/** @typedef {{ descriptions: number, written: number, replies: number }} Bytes */

/** @param {unknown} value */
const bytesOf = (value) => Buffer.byteLength(typeof value === 'string' ? value : JSON.stringify(value))
/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0)
/** @param {Bytes} bytes */
const totalOf = (bytes) => sum(Object.values(bytes))

/**
 * @param {string} name
 * @returns {Promise<{ without: Bytes, with: Bytes }>}
 */
async function compare(name) {
  const { createCodeMode } = await import('codemode-isolate')
  const workload = await WORKLOADS[name]()
  /** @type {import('codemode-isolate').CodeModeTrace['calls']} */
  let calls = []
  const { tool, instructions } = createCodeMode({
    tools: workload.tools,
    onTrace: (trace) => (calls = trace.calls),
  })
  const input = { code: programOf(workload, 0) }
  const outcome = await tool.execute(input)
  assertAnswer(outcome, workload, 0)

  const definitions = Object.entries(workload.tools).map(([id, { description, inputSchema }]) => ({
    name: id,
    description,
    parameters: z.toJSONSchema(inputSchema, { io: 'input' }),
  }))
  const parameters = tool.inputSchema['~standard'].jsonSchema.input({ target: 'draft-2020-12' })
  return {
    without: {
      descriptions: bytesOf(definitions),
      written: sum(calls.map((call) => bytesOf(call.tool) + call.argumentBytes)),
      replies: sum(calls.map((call) => call.resultBytes)),
    },
    with: {
      descriptions:
        bytesOf(instructions) + bytesOf([{ name: tool.id, description: tool.description, parameters }]),
      written: bytesOf(tool.id) + bytesOf(input),
      replies: bytesOf(outcome),
    },
  }
}

/** @type {import('./index.js').Section<Record<string, { without: Bytes, with: Bytes }>>} */
export const modelBytes = {
  title: "Bytes in the model's context",

  measure: async () => ({
    shop: await compare('shop'),
    parallel: await compare('parallel'),
    reply: await compare('reply'),
  }),

  tables(data) {
    const rows = Object.entries(data).flatMap(([name, sides]) =>
      Object.entries(sides).map(([side, bytes]) => [
        WORK[name].title,
        side,
        ...[bytes.descriptions, bytes.written, bytes.replies, totalOf(bytes)].map(count),
        `${figure((100 * totalOf(bytes)) / totalOf(sides.without))}%`,
      ]),
    )
    const columns = [
      'Work',
      'Code mode',
      'Tools and instructions',
      'Calls or program',
      'Replies',
      'In all',
      'Share',
    ]
    return [{ id: 'model-bytes', title: this.title, columns, rows }]
  },
}
