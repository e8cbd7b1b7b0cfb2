// The options of `toolsFromOpenApi`.
import { MAX_TIMER_MS } from '../../base/limits.js'
import { isObject } from '../../base/objects.js'
import { checkOptionNames, integerOption, wrongOption } from '../../base/options.js'
import type { ToolContext } from '../../tools/types.js'
import { HEADER_NAME } from '../http/header-name.js'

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

export type Fetch = (url: string, init: RequestInit) => Promise<Response>

type HeaderValues = Record<string, string> | Headers

export interface ToolsFromOpenApiOptions {
  /** Takes the place of the document's servers, their path included. */
  baseUrl?: string | URL
  /** Ids become `<prefix>_<id>`. A prefix that ends in a separator gets no second one. */
  prefix?: string
  /** Sent with every request. A program never sees or overrides them. */
  headers?: HeaderValues | ((context: ToolContext) => HeaderValues | PromiseLike<HeaderValues>)
  /** It must honour `redirect: 'manual'`. Default: the global one, through the environment's proxy. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>
  /** For each request, up to the end of its reply. Default: 20,000. */
  timeoutMs?: number
  /** The header by which the API knows a repeated write, where the document omits it. */
  idempotencyHeader?: string
  /** Default: all operations. */
  include?: Selection
  /** Requests that may start in any `perMs` milliseconds, for all operations together and across runs. */
  rate?: { calls: number; perMs: number }
  /** Tools of one group share their `rate` and their waits. Default: a name made from the server and the account. */
  group?: string
  /** `true` is all operations. */
  requireApproval?: boolean | 'writes' | Selection
  /** For all operations, or for those that each pattern selects. */
  labels?: readonly string[] | Record<string, readonly string[]>
  /** @internal Where a document that is given as data came from, for servers that are relative to it. */
  documentUrl?: string
  /** @internal Is told what the document has that cannot be used. */
  onWarning?: (warning: string) => void
}

const PUBLIC = [
  'baseUrl',
  'prefix',
  'headers',
  'fetch',
  'timeoutMs',
  'idempotencyHeader',
  'include',
  'rate',
  'group',
  'requireApproval',
  'labels',
]
/** Shorter than a run's default timeout, so that a request that hangs leaves the program time to go on. */
const DEFAULT_REQUEST_TIMEOUT_MS = 20_000

export function requestTimeoutOf({ timeoutMs }: ToolsFromOpenApiOptions): number {
  return integerOption(OWNER, 'timeoutMs', timeoutMs, {
    fallback: DEFAULT_REQUEST_TIMEOUT_MS,
    min: 1,
    max: MAX_TIMER_MS,
  })
}

export function checkOptions(options: ToolsFromOpenApiOptions): void {
  const given = isObject(options as unknown) ? { ...options } : options
  delete given?.documentUrl
  delete given?.onWarning
  checkOptionNames(OWNER, given, PUBLIC)
  const { prefix = '', fetch, idempotencyHeader: header, group } = options
  if (typeof prefix !== 'string') throw wrongOption(OWNER, 'prefix', 'a string', prefix)
  if (fetch !== undefined && typeof fetch !== 'function')
    throw wrongOption(OWNER, 'fetch', 'a function', fetch)
  if (header !== undefined && (typeof header !== 'string' || !HEADER_NAME.test(header)))
    throw wrongOption(OWNER, 'idempotencyHeader', "a header's name, like 'Idempotency-Key'", header)
  if (group !== undefined && (typeof group !== 'string' || group === ''))
    throw wrongOption(OWNER, 'group', 'a non-empty string', group)
}
