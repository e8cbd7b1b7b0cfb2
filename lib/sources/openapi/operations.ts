// The operations of a document, each with a tool id of its own.
import { type Fields, isObject } from '../../base/objects.js'
import { entriesOf, listOf } from '../../base/schema-document.js'
import { namer, prefixedId, type ToolNaming } from '../../base/tool-names.js'
import { commandsWrite, isReadingName } from '../../tools/verbs.js'
import { type ApiDocument, fieldsOf, textOf } from './document.js'
import type { OpenApiOperation } from './options.js'
import { fromSwagger } from './swagger.js'

const METHODS = new Set(['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace', 'query'])
const READING_METHODS = ['GET', 'HEAD', 'QUERY']

export interface Operation extends OpenApiOperation {
  naming?: ToolNaming
  pathItem: Fields
  source: Fields
}

/** `GET /pets/{id}` is `get_pets_id`. */
function idOfRoute({ method, path }: Operation): string {
  return [method.toLowerCase(), ...(path.match(/[\p{L}\p{N}]+/gu) ?? [])].join('_')
}

/** Some APIs write with a GET, as Slack's `auth.revoke` does. Only the name or the end of the path can tell. */
function saysThatItWrites({ operationId, summary }: Fields, path: string): boolean {
  const steps = path.replace(/\{[^{}]*\}|\.(json|xml|php)\b/g, '').match(/[^/]*\p{L}[^/]*/gu)
  const action = steps?.at(-1) ?? ''
  const name = textOf(operationId) ?? ''
  const isSummedUpAsRead = isReadingName(textOf(summary)?.match(/^\p{L}+?(?=s?\b)/u)?.[0] ?? '')
  // Generators name `GET /users/{id}/delete` `getUsersIdDelete`, so a bare verb counts whatever the name is.
  const isBareVerb = /(^|[.:])\p{L}\p{Ll}*$/u.test(action)
  const saysGet = isSummedUpAsRead || /(^|[._/])(get|list)|[a-z](Get|List)[A-Z]|^(Get|List)/.test(name)
  return (
    commandsWrite(name, isSummedUpAsRead) ||
    ((isBareVerb || !saysGet) && commandsWrite(action, !/[.:]/.test(action)))
  )
}

/** By method. OpenAPI 3.2 keeps the rarer ones apart. */
function nodesOf(pathItem: Fields): [method: string, node: unknown][] {
  const usual = Object.entries(pathItem).filter(([key]) => METHODS.has(key.toLowerCase()))
  return [
    ...usual.map(([key, node]): [string, unknown] => [key.toUpperCase(), node]),
    ...entriesOf(pathItem.additionalOperations).filter(([method]) => /^[\w-]+$/.test(method)),
  ]
}

export function operationsOf(document: ApiDocument, prefix: string): Operation[] {
  const operations: Operation[] = []
  for (const [path, item] of entriesOf(document.follow(document.root.paths))) {
    const pathItem = path.startsWith('x-') ? {} : fieldsOf(document.follow(item))
    for (const [method, node] of nodesOf(pathItem)) {
      const source = document.follow(node)
      if (!source) continue
      const operationId = textOf(source.operationId)
      const tags = listOf(source.tags).filter((tag) => typeof tag === 'string')
      const readOnly = READING_METHODS.includes(method) && !saysThatItWrites(source, path)
      operations.push({ id: '', operationId, method, path, tags, readOnly, pathItem, source })
    }
  }
  // An `operationId` has the first claim on a name.
  const name = namer()
  for (const operation of operations.toSorted((a, b) => Number(!a.operationId) - Number(!b.operationId))) {
    const wanted = prefixedId(prefix, operation.operationId ?? idOfRoute(operation))
    operation.naming = name(wanted)
    operation.id = operation.naming.id
  }
  return operations
}

/** The operation as OpenAPI 3 writes it, with its path's parameters and servers, and no reference on top. */
export function definitionOf({ pathItem, source }: Operation, document: ApiDocument): Fields {
  const byPlace = new Map<string, Fields>()
  for (const node of [...listOf(pathItem.parameters), ...listOf(source.parameters)]) {
    if (!isObject(node)) continue
    // One whose reference leads nowhere stays as that reference, since a write may need it.
    const parameter = document.follow(node) ?? { $ref: node.$ref }
    const place = textOf(parameter.$ref) ?? `${String(parameter.in)} ${String(parameter.name)}`
    byPlace.set(parameter.in === 'header' ? place.toLowerCase() : place, parameter)
  }
  const parameters = [...byPlace.values()]
  const responses = Object.fromEntries(
    entriesOf(source.responses)
      .filter(([status]) => status.startsWith('2'))
      // One that cannot be found may have any body.
      .map(([status, response]) => [status, document.follow(response) ?? { content: { '*/*': {} } }]),
  )
  if (document.isSwagger) return fromSwagger({ ...source, responses }, parameters, document.root)
  const servers = [source, pathItem, document.root]
    .map((level) => listOf(level.servers))
    .find((list) => list.length > 0)
  const requestBody = isObject(source.requestBody)
    ? (document.follow(source.requestBody) ?? { required: true })
    : undefined
  return { ...source, parameters, responses, servers, requestBody }
}
