// What the tools that come from an MCP server or an OpenAPI document say about themselves.
import type { Fields } from '../base/objects.js'
import { FUNCTION_NAME } from '../base/tool-id.js'
import { type HostTool, LENIENT, PAGED, RAW_REPLY } from './host-tool.js'
import { FROM_MCP, SERVER_INSTRUCTIONS } from './mcp-reply.js'

export interface Marks {
  fromMcp: boolean
  lenient?: true
  rawType?: string
  isPaged: boolean
  serverInstructions?: string
  /** Its function's name keeps the letters of every script. */
  hasReadableName: boolean
}

/** A framework's MCP tool gets its marks when it is read, so they may be on either. */
export function marksOf(source: Fields, tool: HostTool): Marks {
  const mark = <Value>(key: symbol) => ((tool as unknown as Fields)[key] ?? source[key]) as Value | undefined
  const fromMcp = mark(FROM_MCP) === true
  const hasReadableName = fromMcp || mark(FUNCTION_NAME) !== undefined
  return {
    fromMcp,
    lenient: mark<true>(LENIENT),
    rawType: mark<string>(RAW_REPLY),
    isPaged: mark(PAGED) === true,
    serverInstructions: mark<string>(SERVER_INSTRUCTIONS),
    hasReadableName,
  }
}
