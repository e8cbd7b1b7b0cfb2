// The options of `toolsFromOpenApi`.
import { isObject } from '../../base/objects.js'
import { checkOptionNames, wrongOption } from '../../base/options.js'
import type { ToolContext } from '../../tools/types.js'

export const OWNER = 'toolsFromOpenApi'

/** What `include` and `requireApproval` choose by. */
export interface OpenApiOperation {
  /** The tool's id, prefix included. */
  id: string
  operationId?: string
  /** In capitals. */
  method: string
  /** As in the document, like `/pets/{id}`. */
  path: string
  tags: string[]
  readOnly: boolean
}

/** A pattern is an id, an `operationId`, a tag, a path or `GET /path`. `*` stands for any text, and `!` excludes. */
export type Selection = readonly (string | RegExp)[] | ((operation: OpenApiOperation) => boolean)

type HeaderValues = Record<string, string> | Headers

export interface ToolsFromOpenApiOptions {
  /** Takes the place of the document's servers, their path included. */
  baseUrl?: string | URL
  /** Ids become `<prefix>_<id>`. A prefix that ends in a separator gets no second one. */
  prefix?: string
  /** Sent with every request. A program never sees or overrides them. */
  headers?: HeaderValues | ((context: ToolContext) => HeaderValues | PromiseLike<HeaderValues>)
  /** It must honour `redirect: 'manual'`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>
  /** Default: all operations. */
  include?: Selection
  /** Requests that may start in any `perMs` milliseconds, for all operations together and across runs. */
  rate?: { calls: number; perMs: number }
  /** `true` is all operations. */
  requireApproval?: boolean | 'writes' | Selection
  /** @internal Where the document came from, for servers that are relative to it. */
  documentUrl?: string
  /** @internal Is told what the document has that cannot be used. */
  onWarning?: (warning: string) => void
}

const PUBLIC = ['baseUrl', 'prefix', 'headers', 'fetch', 'include', 'rate', 'requireApproval']

export function checkOptions(options: ToolsFromOpenApiOptions): void {
  const given = isObject(options as unknown) ? { ...options } : options
  delete given?.documentUrl
  delete given?.onWarning
  checkOptionNames(OWNER, given, PUBLIC)
  const { prefix = '', fetch } = options
  if (typeof prefix !== 'string') throw wrongOption(OWNER, 'prefix', 'a string', prefix)
  if (fetch !== undefined && typeof fetch !== 'function')
    throw wrongOption(OWNER, 'fetch', 'a function', fetch)
}
