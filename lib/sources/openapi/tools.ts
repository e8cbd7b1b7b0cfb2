// The operations of an OpenAPI document, as a code mode takes them.
import { newId } from '../../base/ids.js'
import { type Fields, messageOf } from '../../base/objects.js'
import { LENIENT, RAW_REPLY } from '../../tools/host-tool.js'
import { withIntegers } from '../../tools/lenient/integers.js'
import { readRate } from '../../tools/pacing/index.js'
import type { ToolContext } from '../../tools/types.js'
import { bundle } from './bundle.js'
import { type Api, callEndpoint, type Endpoint, RAW_REPLY_TYPE } from './call.js'
import { hasCredentials, keyNamesOf, readHeaders } from './credentials.js'
import { ApiDocument } from './document.js'
import { type Reader, type ReadOperation, readOperation } from './endpoint.js'
import { operationsOf } from './operations.js'
import { checkOptions, OWNER, type ToolsFromOpenApiOptions } from './options.js'
import { approvalOf, selectionOf } from './selection.js'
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

/** A record of tools by id. `document` is OpenAPI 3 or Swagger 2: an object, or JSON or YAML text. */
export async function toolsFromOpenApi(
  document: object | string,
  options: ToolsFromOpenApiOptions = {},
): Promise<Record<string, OpenApiTool>> {
  checkOptions(options)
  const { prefix = '', headers = {}, include = () => true, documentUrl } = options
  const { onWarning = (warning) => process.emitWarning(`${OWNER}: ${warning}`) } = options
  const rate = readRate(OWNER, options.rate)
  const baseUrl = readBaseUrl(options.baseUrl)
  const source = await ApiDocument.read(document)
  const api: Api = {
    headers: typeof headers === 'function' ? headers : readHeaders(headers),
    keyNames: keyNamesOf(source),
    fetch: options.fetch ?? ((url, init) => fetch(url, init)),
  }
  const reader: Reader = {
    document: source,
    signatures: new Signatures(source),
    api,
    serverOf: ({ servers }) =>
      baseUrl ? { url: baseUrl } : serverOf(servers, source.root.servers, documentUrl),
  }

  const operations = operationsOf(source, prefix)
  if (operations.length === 0) onWarning('the document has no operations')
  const needsApproval = approvalOf(options.requireApproval, operations)
  const read = operations.filter(selectionOf('include', include, operations)).flatMap((operation) => {
    const requireApproval = needsApproval(operation)
    try {
      return {
        ...readOperation(operation, reader),
        description: describeOperation(operation),
        naming: operation.naming,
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

  const group = `openapi-${newId()}`
  return Object.fromEntries(
    read.map(({ endpoint, description, naming, requireApproval }, index) => {
      const tool: OpenApiTool = {
        id: endpoint.id,
        description,
        inputSchema: inputs[index]!,
        outputSchema: outputs[index],
        readOnly: endpoint.isRead,
        idempotent: endpoint.idempotencyKey !== undefined,
        requireApproval,
        group,
        rate,
        retry: { attempts: ATTEMPTS },
        execute: executorOf(api, endpoint, inputs[index]!),
        ...{ ...naming, [LENIENT]: true, [RAW_REPLY]: RAW_REPLY_TYPE },
      }
      return [tool.id, tool]
    }),
  )
}

/** A function of its own, so that the tools do not keep the document in memory. */
function executorOf(api: Api, endpoint: Endpoint, inputSchema: Fields): OpenApiTool['execute'] {
  return async (input, context) =>
    callEndpoint(api, endpoint, withIntegers(input ?? {}, inputSchema) as Fields, context as ToolContext)
}
