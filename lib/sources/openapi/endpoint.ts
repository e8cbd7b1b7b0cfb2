// What a call of an operation needs to know, and the schemas that the model is shown.
import { type Fields, isObject } from '../../base/objects.js'
import { listOf } from '../../base/schema-document.js'
import { bodyTypesOf, type DeclaredBodyType, isOpenChoice } from './body-types.js'
import type { Api, Endpoint } from './call.js'
import { type ApiDocument, fieldsOf } from './document.js'
import { idempotencyKeyOf } from './idempotency.js'
import { definitionOf, type Operation } from './operations.js'
import { type DeclaredParameter, describeParameter, isBroken, isHeader, parametersOf } from './parameters.js'
import { neighboursOf, templateOf } from './paths.js'
import { acceptOf, choicesOf, replyTypesOf } from './reply-types.js'
import { isSetByHost } from './request.js'
import type { Converted } from './schemas.js'
import type { Server } from './servers.js'
import type { Signatures } from './signature.js'

export interface Reader {
  document: ApiDocument
  signatures: Signatures
  api: Api
  /** All of the document's, also those that `include` leaves out. */
  operations: Operation[]
  serverOf(definition: Fields): Server | undefined
}

export interface ReadOperation {
  endpoint: Endpoint
  input: Converted
  output?: Converted
  brokenParameters: string[]
}

/** What the host sets is not asked of the program. What a function of the host's may set is optional. */
function askedOfProgram(
  parameters: DeclaredParameter[],
  { headers }: Api,
  server?: URL,
): DeclaredParameter[] {
  const isFunction = typeof headers === 'function'
  const fixed = isFunction ? new Headers() : headers
  return parameters
    .filter((parameter) => !isSetByHost(parameter, fixed, server))
    .map((parameter) =>
      isFunction && ['header', 'cookie'].includes(parameter.in)
        ? { ...parameter, required: false }
        : parameter,
    )
}

/** The value that a `Content-Type` parameter gives, if it gives one. */
function statedContentTypeOf(declared: Fields[], document: ApiDocument): unknown {
  const parts = document.partsOf(declared.find((source) => isHeader(source, 'content-type'))?.schema)
  return parts.map((part) => part.const ?? part.default ?? listOf(part.enum)[0]).find(Boolean)
}

/** The headers that an operation takes although its document does not list them. */
function impliedHeadersOf(
  declared: Fields[],
  bodyTypes: DeclaredBodyType[],
  replyChoices: string[],
  keyHeader?: string,
): Fields[] {
  const bodyChoices = isOpenChoice(bodyTypes) ? [...new Set(bodyTypes.map(({ essence }) => essence))] : []
  const choice = (name: string, types: string[], description: string): Fields[] =>
    types.length > 1 && !types.join().includes('*')
      ? [{ name, in: 'header', description, schema: { enum: types } }]
      : []
  return [
    ...choice('Content-Type', bodyChoices, 'Default: by the value of body.'),
    ...choice('Accept', replyChoices, 'Default: the first.'),
    ...(keyHeader ? [{ name: keyHeader, in: 'header' }] : []),
  ].filter(({ name }) => !declared.some((source) => isHeader(source, String(name).toLowerCase())))
}

export function readOperation(operation: Operation, reader: Reader): ReadOperation {
  const { document, signatures, api, operations } = reader
  const { id, method, readOnly: isRead } = operation
  const definition = definitionOf(operation, document)
  const server = reader.serverOf(definition)
  const declared = definition.parameters as Fields[]
  const template = templateOf(operation.path, declared, document)
  const requestBody = fieldsOf(definition.requestBody)
  const hasBody = isObject(definition.requestBody)
  const bodyTypes = hasBody
    ? bodyTypesOf(requestBody.content, method, statedContentTypeOf(declared, document), document)
    : []
  const replyTypes = replyTypesOf(definition, document)

  // No API promises to remember the key of a GET.
  const keyHeader = isRead || method === 'GET' ? undefined : api.idempotencyHeader
  const implied = impliedHeadersOf(declared, bodyTypes, choicesOf(replyTypes), keyHeader)
  const parameters = parametersOf([...declared, ...implied], { template, hasBody, isRead }, document)
  const idempotencyKey = isRead ? undefined : idempotencyKeyOf(parameters, document, keyHeader)
  const asked = askedOfProgram(
    parameters.filter((parameter) => parameter !== idempotencyKey?.parameter),
    api,
    server?.url,
  )
  const broken = declared.filter(isBroken)
  const unreadable = broken.find(({ required, $ref }) => required === true || $ref !== undefined)
  return {
    endpoint: {
      id,
      method,
      isRead,
      server,
      path: template.text,
      neighbours: neighboursOf(template, () => operations.filter((other) => other.method === method)),
      parameters,
      askedKeys: asked.map(({ key }) => key),
      unreadableParameter: unreadable && describeParameter(unreadable),
      bodyTypes,
      requiresBody: requestBody.required === true,
      idempotencyKey,
      accept: acceptOf(replyTypes),
      replyTypes,
    },
    input: signatures.input(asked, requestBody, bodyTypes),
    brokenParameters: broken
      .filter(({ $ref }) => !$ref)
      .map((source) => `${describeParameter(source)} of ${id}`),
    output: signatures.output(operation, replyTypes),
  }
}
