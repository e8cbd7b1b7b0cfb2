// A server's tool list: all its pages, and its changes.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Client } from '@modelcontextprotocol/client'
import { type Fields, isObject } from '../../base/objects.js'
import { describeValue } from '../../base/options.js'
import { backoffMs } from './backoff.js'
import { headerParameterProblem } from './header-parameters.js'
import { isModern, onNotification, type McpClient, request, type ToolDescriptor } from './sdk-client.js'

/** Ends a server whose cursors never run out. */
const MAX_PAGES = 10_000
/** For a server that has not said that it has tools. It may ignore the question. */
const UNDECLARED_MS = 2000

/** For what goes wrong when no caller is waiting. */
function report(client: McpClient, problem: unknown): void {
  const error = problem instanceof Error ? problem : new Error(String(problem))
  if (client.onerror) client.onerror(error)
  else console.warn(`codemode-isolate: ${error.message}`)
}

async function pageAt(client: McpClient, cursor: string | undefined, timeout?: number): Promise<Fields> {
  const list = (): Promise<Fields> =>
    request(client, 'tools/list', cursor === undefined ? {} : { cursor }, { timeout })
  try {
    return await list()
  } catch (error) {
    if (!isModern(client) || (error as Fields).code !== 'INVALID_RESULT') throw error
    // On this revision the SDK checks a result whatever schema it is given, unless its type is taken over.
    const giveBack = client.acceptResultType('tools/list', 'complete')
    return await list().finally(giveBack)
  }
}

/** A tool that only a widget may call. */
function isHidden({ _meta: meta }: ToolDescriptor): boolean {
  const visibility = (isObject(meta?.ui) ? meta.ui.visibility : undefined) ?? meta?.['ui/visibility']
  return Array.isArray(visibility) ? !visibility.includes('model') : meta?.['openai/visibility'] === 'private'
}

function isCallable(client: McpClient, { name, inputSchema }: ToolDescriptor): boolean {
  const sendsHeaders = isModern(client) && client.transport?.hasPerRequestStream
  const problem = sendsHeaders && headerParameterProblem(inputSchema)
  if (problem) report(client, `The MCP server's tool ${describeValue(name)} ${problem}; it is left out`)
  return !problem
}

/** `timeout` is for each page. `client.listTools` would refuse the whole list for one odd tool, and compile every output schema. */
export async function listAllTools(client: McpClient, timeout?: number): Promise<ToolDescriptor[]> {
  const capabilities = client.getServerCapabilities()
  if (capabilities && !capabilities.tools) {
    const page = await request(client, 'tools/list', {}, { timeout: UNDECLARED_MS }).catch(() => undefined)
    if (!Array.isArray(page?.tools)) return []
  }
  const tools = new Map<string, ToolDescriptor>()
  const cursors = new Set<string>()
  for (let cursor: string | undefined; ; cursors.add(cursor)) {
    const page = await pageAt(client, cursor, timeout)
    if (!Array.isArray(page.tools))
      throw new Error('The MCP server answered tools/list without a list of tools')
    for (const tool of page.tools as (ToolDescriptor | null)[]) {
      if (typeof tool?.name === 'string' && tool.name !== '') tools.set(tool.name, tool)
      else
        report(
          client,
          `The MCP server lists a tool whose name is ${describeValue(tool?.name)}; it is left out`,
        )
    }
    // Some servers end the list with null. An empty string is a cursor, unless it only leads to itself.
    cursor = (page.nextCursor ?? undefined) as string | undefined
    if (cursor === undefined || (cursor === '' && cursors.has(cursor))) break
    if (cursors.has(cursor) || cursors.size >= MAX_PAGES) {
      throw new Error(
        `The MCP server's tool list never ends: page ${cursors.size + 1} has the cursor ${describeValue(cursor)}`,
      )
    }
  }
  return [...tools.values()].filter((tool) => !isHidden(tool) && isCallable(client, tool))
}

/** Since 2026-07-28 changes come only to who subscribes. Resolves after the first try; a lost stream is reopened. */
function subscribe(client: Client, onGap: () => void): Promise<void> {
  const { transport } = client
  async function keepOpen(tried: () => void): Promise<void> {
    for (let failures = 0, isFirst = true; client.transport === transport; failures++, isFirst = false) {
      const subscription = await client.listen({ toolsListChanged: true }).catch(() => undefined)
      tried()
      if (subscription) {
        const since = Date.now()
        if (!isFirst) onGap()
        await subscription.closed
        if (Date.now() - since > backoffMs(Infinity)) failures = 0
      }
      await sleep(backoffMs(failures), undefined, { ref: false })
    }
  }
  return new Promise((resolve) => void keepOpen(resolve))
}

/** A client has one handler per kind of notification, so watchers share it. */
const watchersByClient = new WeakMap<McpClient, Set<() => void>>()
const subscriptions = new WeakMap<object, Promise<void>>()

async function watchersOf(client: McpClient): Promise<Set<() => void>> {
  const watchers = watchersByClient.get(client) ?? new Set()
  watchersByClient.set(client, watchers)
  const notify = (): void => watchers.forEach((watcher) => watcher())
  onNotification(client, 'notifications/tools/list_changed', notify)
  if (isModern(client) && client.transport && client.getServerCapabilities()?.tools?.listChanged) {
    const subscribed = subscriptions.get(client.transport) ?? subscribe(client, notify)
    subscriptions.set(client.transport, subscribed)
    await subscribed
  }
  return watchers
}

/** Returns the list, then reports each later one. Listings never overlap, so the last is the newest. */
export async function watchTools(
  client: McpClient,
  onChange: (tools: ToolDescriptor[]) => unknown,
  timeout?: number,
): Promise<ToolDescriptor[]> {
  let isListing = true
  let isStale = false

  async function catchUp(): Promise<void> {
    isListing = true
    while (isStale) {
      isStale = false
      try {
        await onChange(await listAllTools(client, timeout))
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

  const watchers = (await watchersOf(client)).add(watcher)
  try {
    const tools = await listAllTools(client, timeout)
    // After the caller has had the snapshot.
    setTimeout(() => void catchUp())
    return tools
  } catch (error) {
    watchers.delete(watcher)
    throw error
  }
}
