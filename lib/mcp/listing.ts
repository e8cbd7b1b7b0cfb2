// A server's tool list: all its pages, and its changes.
import {
  ResultSchema,
  type Tool,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { describeValue } from '../base/options.js'
import type { McpClient } from './call.js'

/** Ends a server whose cursors never run out. */
const MAX_PAGES = 10_000

/** For what goes wrong when no caller is waiting. */
function report(client: McpClient, problem: unknown): void {
  const error = problem instanceof Error ? problem : new Error(String(problem))
  if (client.onerror) client.onerror(error)
  else console.warn(`codemode-isolate: ${error.message}`)
}

/** `client.listTools` would refuse the whole list for one odd tool, and compile every output schema. */
export async function listAllTools(client: McpClient): Promise<Tool[]> {
  const capabilities = client.getServerCapabilities()
  if (capabilities && !capabilities.tools) return []
  const tools = new Map<string, Tool>()
  const cursors = new Set<string>()
  let cursor: string | undefined
  do {
    const params = cursor === undefined ? {} : { cursor }
    const page = await client.request({ method: 'tools/list', params }, ResultSchema)
    if (!Array.isArray(page.tools))
      throw new Error('The MCP server answered tools/list without a list of tools')
    for (const tool of page.tools as (Tool | null)[]) {
      if (typeof tool?.name === 'string' && tool.name !== '') tools.set(tool.name, tool)
      else
        report(
          client,
          `The MCP server lists a tool whose name is ${describeValue(tool?.name)}; it is left out`,
        )
    }
    // Some servers end the list with null, which the SDK's schema refuses.
    cursor = (page.nextCursor ?? undefined) as string | undefined
    if (cursor && (cursors.has(cursor) || cursors.add(cursor).size >= MAX_PAGES)) {
      throw new Error(
        `The MCP server's tool list never ends: page ${cursors.size + 1} has the cursor ${describeValue(cursor)}`,
      )
    }
  } while (cursor)
  return [...tools.values()]
}

/** A client has one handler per kind of notification, so watchers share it. */
const watchersByClient = new WeakMap<McpClient, Set<() => void>>()

function watchersOf(client: McpClient): Set<() => void> {
  const watchers = watchersByClient.get(client) ?? new Set()
  watchersByClient.set(client, watchers)
  client.setNotificationHandler(ToolListChangedNotificationSchema, () =>
    watchers.forEach((watcher) => watcher()),
  )
  return watchers
}

/** Returns the list, then reports each later one. Listings never overlap, so the last is the newest. */
export async function watchTools(client: McpClient, onChange: (tools: Tool[]) => unknown): Promise<Tool[]> {
  let isListing = true
  let isStale = false

  async function catchUp(): Promise<void> {
    isListing = true
    while (isStale) {
      isStale = false
      try {
        await onChange(await listAllTools(client))
      } catch (error) {
        if (client.transport) report(client, error)
      }
    }
    isListing = false
  }

  function watcher(): void {
    isStale = true
    if (!isListing) void catchUp()
  }

  const watchers = watchersOf(client).add(watcher)
  try {
    const tools = await listAllTools(client)
    // After the caller has had the snapshot.
    setTimeout(() => void catchUp())
    return tools
  } catch (error) {
    watchers.delete(watcher)
    throw error
  }
}
