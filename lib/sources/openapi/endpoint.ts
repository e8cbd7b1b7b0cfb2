// What a call of an operation needs to know, and the schemas that the model is shown.
import { type Fields, isObject } from '../../base/objects.js'
import { entriesOf, kindsOf } from '../../base/schema-document.js'
import { planBody } from './body.js'
import type { Api, Endpoint } from './call.js'
import { type ApiDocument, fieldsOf } from './document.js'
import { idempotencyKeyOf } from './idempotency.js'
import { mediaOf } from './media.js'
import { definitionOf, type Operation } from './operations.js'
import { brokenParametersOf, type DeclaredParameter, parametersOf } from './parameters.js'
import { isSetByHost } from './request.js'
import type { Converted } from './schemas.js'
import type { Server } from './servers.js'
import type { Signatures } from './signature.js'

export interface Reader {
  document: ApiDocument
  signatures: Signatures
  api: Api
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

export function readOperation(operation: Operation, reader: Reader): ReadOperation {
  const { document, signatures, api } = reader
  const { id, method, path, readOnly: isRead } = operation
  const definition = definitionOf(operation, document)
  const server = reader.serverOf(definition)
  const parameters = parametersOf(definition, path)
  const body = isObject(definition.requestBody) ? planBody(definition.requestBody, document) : undefined
  const idempotencyKey = isRead ? undefined : idempotencyKeyOf(parameters, document)
  const asked = askedOfProgram(
    parameters.filter((parameter) => parameter !== idempotencyKey?.parameter),
    api,
    server?.url,
  )

  const replies = entriesOf(definition.responses).flatMap(
    ([, response]) => mediaOf(fieldsOf(response).content)[0] ?? [],
  )
  const [reply] = replies
  const isStructured =
    (reply?.kind === 'json' || reply?.kind === 'any') &&
    document
      .partsOf(reply.schema)
      .some((part) => part.properties || /object|array/.test(kindsOf(part).join()))
  const accept = [...new Set(replies.map(({ type }) => type))].join(', ') || undefined
  const expected = { type: reply?.type, isStructured }
  return {
    endpoint: { id, method, path, isRead, server, parameters, body, idempotencyKey, accept, expected },
    input: signatures.input(asked, fieldsOf(definition.requestBody), body),
    brokenParameters: brokenParametersOf(definition).map((parameter) => `${parameter} of ${id}`),
    output: signatures.output(operation, definition.responses),
  }
}
