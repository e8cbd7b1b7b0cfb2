// A tool's `undo`, which is given what its `execute` got and gave, however the program called it.
import { type Fields, isObject } from '../base/objects.js'
import { wrongOption } from '../base/options.js'
import type { HostTool } from './host-tool.js'
import type { Marks } from './marks.js'
import { dataOfMcpReply } from './mcp-reply.js'
import { dataOfReply } from './reply-rule.js'
import type { ToolContext } from './types.js'

/** Gives the function that takes back a write which is done. With `isRaw`, `result` is what its `raw` gave. */
export type Undo = (write: {
  args: unknown
  result: unknown
  isRaw: boolean
}) => Promise<(context: ToolContext) => unknown>

type Source = Pick<Marks, 'fromMcp' | 'rawType'>

function withoutEnvelope(id: string, raw: unknown, { fromMcp, rawType }: Source): unknown {
  if (fromMcp) return dataOfMcpReply(raw, id)
  return rawType && isObject(raw) ? raw.body : dataOfReply(id, raw)
}

export function undoOf(id: string, fields: Fields, tool: HostTool, source: Source): Undo | undefined {
  const { undo } = fields
  if (undo === undefined || undo === null) return undefined
  if (typeof undo !== 'function')
    throw wrongOption(`Tool "${id}"`, 'undo', 'a function of its arguments and result', undo)
  return async ({ args, result, isRaw }) => {
    const input: unknown = tool.parse ? await tool.parse(args) : args
    const reply = isRaw ? withoutEnvelope(id, result, source) : result
    return (context) => undo.call(fields, input, reply, context) as unknown
  }
}
