// An MCP server's tools, as a code mode takes them.
import type { JsonSchema } from '../../base/json-schema.js'
import { type Fields, isObject } from '../../base/objects.js'
import { checkOptionNames, wrongOption } from '../../base/options.js'
import { FUNCTION_NAME } from '../../base/tool-id.js'
import { namer, prefixedId, type ToolNaming } from '../../base/tool-names.js'
import { callScopeOf, LENIENT, RAW_REPLY } from '../../tools/host-tool.js'
import { withIntegers } from '../../tools/lenient/integers.js'
import { dataOfMcpReply, FROM_MCP, MCP_ENVELOPE_TYPE, SERVER_INSTRUCTIONS } from '../../tools/mcp-reply.js'
import { newLocalGroup } from '../../tools/pacing/group-names.js'
import type { ToolContext } from '../../tools/types.js'
import { isReadingName } from '../../tools/verbs.js'
import { mcpCallerOf } from './caller.js'
import { callOn, type McpCall } from './call.js'
import { callError } from './failure.js'
import { listAllTools, watchTools } from './listing.js'
import { instructionsOf, type McpClient, type ToolDescriptor } from './sdk-client.js'

export interface McpTool {
  id: string
  description: string
  inputSchema: object
  outputSchema?: object
  /** From `readOnlyHint`. Absent where the server says nothing and the tool's name sounds like a read. */
  readOnly?: boolean
  /** From `idempotentHint`. */
  idempotent?: boolean
  /** The server's group, unless the tool has `readOnlyHint`. */
  serial?: string
  execute(input?: unknown, context?: { abortSignal?: AbortSignal }): Promise<unknown>
}

/** By id. */
export type McpTools = Record<string, McpTool>

export interface ToolsFromMcpOptions {
  /** Ids become `<prefix>_<tool>`. A prefix that ends in a separator gets no second one. */
  prefix?: string
  /** Gets all the server's tools after each change. Takes over the client's handler of that notification. */
  onChange?(tools: McpTools): unknown
}

/** @internal How a tool reaches its server. */
export interface ToolServer {
  /** What the model is told it is called. */
  label?: string
  instructions?: string
  /** The group in which its writes take turns. */
  serial?: string
  /** What makes pacing hold calls back after a 429, and send them again. Only for a server that can answer so. */
  pacing?: { group: string } | { concurrency: number }
  /** What stands for an integer past 2^53, so that its transport writes the digits. */
  longInteger(digits: string): unknown
  call(call: McpCall, context: ToolContext | undefined): Promise<Fields>
}

/** They are shown beside every catalog, and with search results. */
const MAX_INSTRUCTIONS = 8000
/** The core refuses a whole catalog for one schema that is nested far deeper. */
const MAX_SCHEMA_DEPTH = 500

function isDeeperThan(depth: number, part: unknown): boolean {
  if (typeof part !== 'object' || part === null) return false
  return depth === 0 || Object.values(part).some((member) => isDeeperThan(depth - 1, member))
}

function usableSchema(schema: unknown): Fields | undefined {
  return isObject(schema) && !isDeeperThan(MAX_SCHEMA_DEPTH, schema) ? schema : undefined
}

/** @internal */
export function isRead({ annotations }: ToolDescriptor): boolean {
  return annotations?.readOnlyHint === true
}

/** By the server's own name for it: with a prefix such as `search_`, any id would sound like a read. */
function isWrite(descriptor: ToolDescriptor): boolean {
  const { name, annotations } = descriptor
  if (isRead(descriptor)) return false
  return annotations?.readOnlyHint === false || annotations?.destructiveHint === true || !isReadingName(name)
}

function instructionsFor({ label, instructions }: ToolServer): string | undefined {
  if (!instructions) return undefined
  const cut =
    instructions.length > MAX_INSTRUCTIONS ? `${instructions.slice(0, MAX_INSTRUCTIONS)}…` : instructions
  return `The MCP server ${label ? `"${label}"` : 'of the next tools'} says: ${cut}`
}

/** @internal */
export function toolFromDescriptor(
  server: ToolServer,
  naming: ToolNaming,
  descriptor: ToolDescriptor,
): McpTool {
  const { id } = naming
  const { description, title, annotations } = descriptor
  const outputSchema = usableSchema(descriptor.outputSchema)
  // Arguments are an object, whatever the schema calls it.
  const inputSchema = { ...usableSchema(descriptor.inputSchema), type: 'object' }
  const readOnly = isRead(descriptor)

  async function execute(input: unknown = {}, context?: ToolContext): Promise<unknown> {
    const args = withIntegers(input, inputSchema as JsonSchema, (digits) =>
      server.longInteger(digits),
    ) as Fields
    const call = {
      descriptor,
      args,
      signal: context?.abortSignal,
      onProgress: mcpCallerOf(context)?.onProgress,
    }
    const envelope = await server.call(call, context).catch((error: unknown) => {
      throw callError(id, error, readOnly)
    })
    return dataOfMcpReply(envelope, id, callScopeOf(context), naming[FUNCTION_NAME])
  }

  const marks = {
    [FROM_MCP]: true,
    [LENIENT]: true,
    [RAW_REPLY]: MCP_ENVELOPE_TYPE,
    [SERVER_INSTRUCTIONS]: instructionsFor(server),
  }
  return {
    ...naming,
    description:
      [description, title, annotations?.title].find(
        (text): text is string => !!text && typeof text === 'string',
      ) ?? '',
    inputSchema,
    ...(outputSchema && { outputSchema }),
    ...(readOnly ? { readOnly } : server.serial && { serial: server.serial }),
    ...(isWrite(descriptor) && { readOnly: false }),
    ...(annotations?.idempotentHint === true && { idempotent: true }),
    ...server.pacing,
    execute: execute as McpTool['execute'],
    ...marks,
  }
}

const serialGroups = new WeakMap<McpClient, string>()

function serverBehind(client: McpClient, prefix: string): ToolServer {
  const serial = serialGroups.get(client) ?? newLocalGroup()
  serialGroups.set(client, serial)
  return {
    label: prefix.replace(/[_.:/-]$/, ''),
    instructions: instructionsOf(client),
    serial,
    // Each tool is paced alone, so that a limit which the application gives one does not bind the others.
    pacing: { concurrency: Infinity },
    // The client's transport writes the JSON. On Node 20 only a string can keep the digits.
    longInteger: (JSON as { rawJSON?: (text: string) => unknown }).rawJSON ?? String,
    call: (call) => callOn(client, call),
  }
}

/** A snapshot of the tools of the server that `client` is connected to. */
export async function toolsFromMcp(client: McpClient, options: ToolsFromMcpOptions = {}): Promise<McpTools> {
  checkOptionNames('toolsFromMcp', options, ['prefix', 'onChange'])
  const { prefix = '', onChange } = options
  if (typeof client?.request !== 'function' || typeof client.callTool !== 'function') {
    const expected = 'a Client of @modelcontextprotocol/client or @modelcontextprotocol/sdk'
    throw wrongOption('toolsFromMcp', 'the client', expected, client)
  }
  if (typeof prefix !== 'string') throw wrongOption('toolsFromMcp', 'prefix', 'a string', prefix)
  if (onChange !== undefined && typeof onChange !== 'function') {
    throw wrongOption('toolsFromMcp', 'onChange', 'a function', onChange)
  }
  if (!client.transport)
    throw new Error('toolsFromMcp: the client is not connected. Await client.connect() first.')

  const server = serverBehind(client, prefix)
  function recordOf(descriptors: ToolDescriptor[]): McpTools {
    const name = namer()
    // The key stays as the server has it, also where the id needs a suffix.
    return Object.fromEntries(
      descriptors.map((descriptor) => {
        const key = prefixedId(prefix, descriptor.name)
        return [key, toolFromDescriptor(server, name(key), descriptor)]
      }),
    )
  }
  return recordOf(
    await (onChange ? watchTools(client, (tools) => onChange(recordOf(tools))) : listAllTools(client)),
  )
}
