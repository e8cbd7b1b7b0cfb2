// A client of either SDK. Neither is loaded here, so another copy of one fits too.
import type { Client as Client2 } from '@modelcontextprotocol/client'
import type { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js'
import type { Fields } from '../../base/objects.js'
import type { Progress } from './caller.js'
import type { RequestOptions } from './request.js'

type Used =
  'request' | 'callTool' | 'getServerCapabilities' | 'setNotificationHandler' | 'transport' | 'onerror'

/** A connected client of version 1 of the SDK. */
export type McpClient = Pick<Client1, Used>
/** One of either version. */
export type SdkClient = McpClient | Pick<Client2, Used>

/** As a server lists it. Only the name has been checked. */
export interface ToolDescriptor extends Fields {
  name: string
  annotations?: Fields | null
  execution?: Fields | null
  _meta?: Fields | null
}

export type CallOptions = Partial<RequestOptions> & { onprogress?(progress: Progress): void }

export function isSdk2(client: SdkClient): client is Client2 {
  return 'getProtocolEra' in client
}

/** It speaks revision 2026-07-28 or a later one. */
export function isModern(client: SdkClient): client is Client2 {
  return isSdk2(client) && client.getProtocolEra() === 'modern'
}

/** Passes every result, as SDK 1 and SDK 2 each ask a schema. Theirs refuse a whole reply for one odd field. */
const ANY_RESULT = {
  parse: (data: unknown) => data,
  safeParse: (data: unknown) => ({ success: true, data }),
  '~standard': { version: 1, vendor: 'codemode-isolate', validate: (value: unknown) => ({ value }) },
}

export function request(
  client: SdkClient,
  method: string,
  params: Fields,
  options?: CallOptions,
): Promise<Fields> {
  const sender = client as { request(request: object, schema: object, options?: object): Promise<Fields> }
  return sender.request({ method, params }, ANY_RESULT, options)
}

export function instructionsOf(client: SdkClient): string | undefined {
  const text: unknown = (client as Partial<Client1>).getInstructions?.()
  return (typeof text === 'string' && text.trim()) || undefined
}
