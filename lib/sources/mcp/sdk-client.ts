// A client of either SDK. Neither is loaded here, so another copy of one fits too.
import type { Client as Client2 } from '@modelcontextprotocol/client'
import type { Fields } from '../../base/objects.js'
import type { Progress } from './caller.js'
import type { RequestOptions } from './request.js'

/** A connected client of `@modelcontextprotocol/client` or `@modelcontextprotocol/sdk`. */
export interface McpClient {
  request(...args: never[]): Promise<unknown>
  callTool(...args: never[]): Promise<unknown>
  setNotificationHandler(...args: never[]): void
  getServerCapabilities(): { tools?: { listChanged?: boolean }; [capability: string]: unknown } | undefined
  getInstructions?(): string | undefined
  readonly transport: object | undefined
  onerror?: (error: Error) => void
}

/** As a server lists it. Only the name has been checked. */
export interface ToolDescriptor extends Fields {
  name: string
  annotations?: Fields | null
  execution?: Fields | null
  _meta?: Fields | null
}

export type CallOptions = Partial<RequestOptions> & { onprogress?(progress: Progress): void }

function isSdk2(client: McpClient): client is Client2 {
  return 'getProtocolEra' in client
}

/** It speaks revision 2026-07-28 or a later one. */
export function isModern(client: McpClient): client is Client2 {
  return isSdk2(client) && client.getProtocolEra() === 'modern'
}

/** Passes every result, as SDK 1 and SDK 2 each ask a schema. Theirs refuse a whole reply for one odd field. */
const ANY_RESULT = {
  parse: (data: unknown) => data,
  safeParse: (data: unknown) => ({ success: true, data }),
  '~standard': { version: 1, vendor: 'codemode-isolate', validate: (value: unknown) => ({ value }) },
}

export function request(
  client: McpClient,
  method: string,
  params: Fields,
  options?: CallOptions,
): Promise<Fields> {
  const sender = client as { request(request: object, schema: object, options?: object): Promise<Fields> }
  return sender.request({ method, params }, ANY_RESULT, options)
}

/** SDK 1 takes a schema, from which it reads the method's name. */
export function onNotification(client: McpClient, method: string, handler: () => void): void {
  const receiver = client as { setNotificationHandler(method: unknown, handler: () => void): void }
  receiver.setNotificationHandler(
    isSdk2(client) ? method : { ...ANY_RESULT, shape: { method: { value: method } } },
    handler,
  )
}

export function instructionsOf(client: McpClient): string | undefined {
  const text: unknown = client.getInstructions?.()
  return (typeof text === 'string' && text.trim()) || undefined
}
