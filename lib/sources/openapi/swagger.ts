// A Swagger 2 operation as OpenAPI 3 writes it. Converters of whole documents stop at one odd operation.
import type { Fields } from '../../base/objects.js'
import { entriesOf, listOf } from '../../base/schema-document.js'
import { fieldsOf, textOf } from './document.js'
import { FORM, JSON_TYPE, kindOfMedia, MULTIPART } from './media.js'

const STYLES: Record<string, string> = { ssv: 'spaceDelimited', tsv: 'tabDelimited', pipes: 'pipeDelimited' }

/** `csv`, the default, is each place's own style. */
function encodingOf({ collectionFormat, type }: Fields): Fields {
  if (type !== 'array') return {}
  return { style: STYLES[String(collectionFormat)], explode: collectionFormat === 'multi' }
}

/** A parameter is its own schema, apart from `required`. */
function schemaOf(parameter: Fields): unknown {
  return parameter.schema ?? { ...parameter, required: undefined }
}

function contentOf(types: string[], media: Fields): Fields {
  return Object.fromEntries((types.length > 0 ? types : [JSON_TYPE]).map((type) => [type, media]))
}

function formOf(fields: Fields[], consumes: string[]): Fields {
  const byName = (valueOf: (field: Fields) => unknown): Fields =>
    Object.fromEntries(fields.map((field) => [String(field.name), valueOf(field)]))
  const required = fields.filter((field) => field.required === true).map((field) => field.name)
  const kinds = consumes.map(kindOfMedia)
  const hasFile = fields.some((field) => field.type === 'file' || fieldsOf(field.items).type === 'file')
  const type = hasFile || (kinds.includes('multipart') && !kinds.includes('form')) ? MULTIPART : FORM
  const schema = { type: 'object', properties: byName(schemaOf), required }
  return { required: required.length > 0, content: { [type]: { schema, encoding: byName(encodingOf) } } }
}

function serversOf(operation: Fields, root: Fields): Fields[] {
  const schemes = listOf(operation.schemes ?? root.schemes)
  const scheme = schemes.includes('http') && !schemes.includes('https') ? 'http' : 'https'
  const host = textOf(root.host)
  const basePath = (textOf(root.basePath) ?? '').replace(/^\/*/, '/')
  return [{ url: host ? `${scheme}://${host}${basePath}` : basePath }]
}

export function fromSwagger(operation: Fields, parameters: Fields[], root: Fields): Fields {
  const typesOf = (keyword: string): string[] =>
    [operation[keyword] ?? root[keyword]].flat().filter((type) => typeof type === 'string')
  const body = parameters.find((parameter) => parameter.in === 'body')
  const fields = parameters.filter((parameter) => parameter.in === 'formData')
  const responses = entriesOf(operation.responses).map(([status, response]) => {
    const { schema, content } = fieldsOf(response)
    return [status, { content: schema ? contentOf(typesOf('produces'), { schema }) : content }]
  })
  return {
    ...operation,
    servers: serversOf(operation, root),
    parameters: parameters
      .filter((parameter) => parameter !== body && !fields.includes(parameter))
      .map((parameter) => ({
        ...parameter,
        ...encodingOf(parameter),
        schema: schemaOf(parameter),
      })),
    requestBody: body
      ? { ...body, content: contentOf(typesOf('consumes'), { schema: body.schema }) }
      : fields.length > 0
        ? formOf(fields, typesOf('consumes'))
        : undefined,
    responses: Object.fromEntries(responses) as Fields,
  }
}
