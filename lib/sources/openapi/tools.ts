// The operations of an OpenAPI document, as a code mode takes them.
import { type Fields, messageOf } from '../../base/objects.js'
import { INPUT_CHECK, LENIENT, type OwnInputCheck, PAGED, RAW_REPLY } from '../../tools/host-tool.js'
import { withIntegers } from '../../tools/lenient/integers.js'
import { readRate } from '../../tools/pacing/index.js'
import type { ToolContext } from '../../tools/types.js'
import { httpFetch } from '../http/fetch.js'
import { bundle } from './bundle.js'
import { type Api, callEndpoint, checkInput, type Endpoint, RAW_REPLY_TYPE } from './call.js'
import { hasCredentials, keyNamesOf, readHeaders } from './credentials.js'
import type { ApiDocument } from './document.js'
import { type Reader, type ReadOperation, readOperation } from './endpoint.js'
import { groupOf } from './group.js'
import { operationsOf } from './operations.js'
import { checkOptions, OWNER, requestTimeoutOf, type ToolsFromOpenApiOptions } from './options.js'
import { isPaged } from './paging.js'
import { readDocument } from './read-document.js'
import { approvalOf, labellingOf, selectionOf } from './selection.js'
import { isInClear, readBaseUrl, serverOf } from './servers.js'
import { describeOperation, Signatures } from './signature.js'

export interface OpenApiTool {
  id: string
  description: string
  inputSchema: object
  outputSchema?: object
  readOnly: boolean
  /** A write that takes an idempotency key. */
  idempotent: boolean
  requireApproval: boolean
  labels?: string[]
  /** The same for all of the API's tools. */
  group: string
  rate?: { calls: number; perMs: number }
  retry: { attempts: number }
  /** Called outside a run, it sends one request, with no check of the input, no pacing and no approval. */
  execute(input?: unknown, context?: object): Promise<unknown>
}

/** If one request in twenty fails, one call in three million then does. */
const ATTEMPTS = 5
const MAX_NAMED = 5

function warningsOf(operations: ReadOperation[], { unresolved }: ApiDocument): string[] {
  const flaws = {
    'give a baseUrl, as the document names no server for these operations': operations.flatMap(
      ({ endpoint }) => (endpoint.server ? [] : endpoint.id),
    ),
    'these parameters have no name or no known place, and are left out': operations.flatMap(
      ({ brokenParameters }) => brokenParameters,
    ),
    'these references lead nowhere or out of the document, and are not followed': [...unresolved],
  }
  return Object.entries(flaws).flatMap(([flaw, names]) => {
    const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : ''
    return names.length === 0 ? [] : `${flaw}: ${names.slice(0, MAX_NAMED).join(', ')}${more}`
  })
}

/** A record of tools by id. `document` is OpenAPI 3 or Swagger 2: an object, JSON or YAML text, or the URL of either. */
export async function toolsFromOpenApi(
  document: object | string | URL,
  options: ToolsFromOpenApiOptions = {},
): Promise<Record<string, OpenApiTool>> {
  checkOptions(options)
  const { prefix = '', headers = {}, include = () => true, idempotencyHeader } = options
  const documentUrl = document instanceof URL ? document.href : options.documentUrl
  const { onWarning = (warning) => process.emitWarning(`${OWNER}: ${warning}`) } = options
  const rate = readRate(OWNER, options.rate)
  const baseUrl = readBaseUrl(options.baseUrl)
  const timeoutMs = requestTimeoutOf(options)
  const fixed = typeof headers === 'function' ? undefined : readHeaders(headers)
  if (idempotencyHeader && fixed?.has(idempotencyHeader))
    throw new TypeError(
      `${OWNER}: headers must not set ${idempotencyHeader}, as each write needs a key of its own`,
    )
  const credentials = baseUrl && fixed && { origin: baseUrl.origin, headers: fixed }
  const source = await readDocument(document, { fetch: options.fetch, credentials })
  const api: Api = {
    headers: fixed ?? (headers as Api['headers']),
    keyNames: keyNamesOf(source),
    fetch: options.fetch ?? httpFetch,
    timeoutMs,
    idempotencyHeader,
  }
  const operations = operationsOf(source, prefix)
  const reader: Reader = {
    document: source,
    signatures: new Signatures(source),
    api,
    operations,
    serverOf: ({ servers }) =>
      baseUrl ? { url: baseUrl } : serverOf(servers, source.root.servers, documentUrl),
  }

  if (operations.length === 0) onWarning('the document has no operations')
  const needsApproval = approvalOf(options.requireApproval, operations)
  const labelsFor = labellingOf(options.labels, operations)
  const read = operations.filter(selectionOf('include', include, operations)).flatMap((operation) => {
    const requireApproval = needsApproval(operation)
    try {
      return {
        ...readOperation(operation, reader),
        description: describeOperation(operation),
        naming: operation.naming,
        labels: labelsFor(operation),
        requireApproval,
      }
    } catch (error) {
      onWarning(`${operation.method} ${operation.path} is left out: ${messageOf(error)}`)
      return []
    }
  })
  const inputs = bundle(read.map(({ input }) => input))
  const outputs = bundle(read.map(({ output }) => output ?? { schema: undefined, uses: new Set() }))

  for (const warning of warningsOf(read, source)) onWarning(warning)
  const inClear = read.find(({ endpoint: { server } }) => server && isInClear(server.url))?.endpoint.server
  if (inClear && !baseUrl && (typeof api.headers === 'function' || hasCredentials(api.headers))) {
    onWarning(
      `the document's server, ${inClear.url.origin}, is plain http, which hides no credentials. Give a baseUrl`,
    )
  }

  const group = options.group ?? groupOf(options, fixed, read[0]?.endpoint.server?.url)
  return Object.fromEntries(
    read.map(({ endpoint, description, naming, labels, requireApproval }, index) => {
      const tool: OpenApiTool = {
        id: endpoint.id,
        description,
        inputSchema: inputs[index]!,
        outputSchema: outputs[index],
        readOnly: endpoint.isRead,
        idempotent: endpoint.idempotencyKey !== undefined,
        requireApproval,
        ...(labels.length > 0 && { labels }),
        group,
        rate,
        retry: { attempts: ATTEMPTS },
        execute: executorOf(api, endpoint, inputs[index]!),
        ...{ ...naming, [LENIENT]: true, [RAW_REPLY]: RAW_REPLY_TYPE, [PAGED]: isPaged(endpoint) },
      }
      return [tool.id, tool]
    }),
  )
}

/** A function of its own, so that the tools do not keep the document in memory. */
function executorOf(api: Api, endpoint: Endpoint, inputSchema: Fields): OpenApiTool['execute'] {
  const argsOf = (input: unknown): Fields => withIntegers(input ?? {}, inputSchema) as Fields
  const execute: OpenApiTool['execute'] = async (input, context) =>
    callEndpoint(api, endpoint, argsOf(input), context as ToolContext)
  const check = (input: unknown): unknown => (checkInput(endpoint, argsOf(input)), input)
  const own: OwnInputCheck = { check, reportsMissing: endpoint.requiresBody ? ['body'] : [] }
  return endpoint.isRead ? execute : Object.assign(execute, { [INPUT_CHECK]: own })
}
