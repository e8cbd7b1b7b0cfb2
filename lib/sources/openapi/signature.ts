// What the model is shown of an operation: its description, its input and its output.
import { type Fields, isObject } from '../../base/objects.js'
import { entriesOf, kindsOf } from '../../base/schema-document.js'
import type { BodyPlan } from './body.js'
import { type ApiDocument, fieldsOf, textOf } from './document.js'
import { BINARY_REPLY_SCHEMA, FILE_SCHEMA, isFileSchema } from './files.js'
import { type Media, mediaOf } from './media.js'
import type { Operation } from './operations.js'
import type { DeclaredParameter } from './parameters.js'
import { type Converted, type Definition, SchemaConverter } from './schemas.js'

const plain = (schema: object): Converted => ({ schema, uses: new Set() })
const EMPTY = plain({ type: 'null' })
const TEXT = plain({ type: 'string' })
const BINARY = plain(BINARY_REPLY_SCHEMA)

/** The search takes the first line for the summary. */
export function describeOperation({ method, path, source }: Operation): string {
  const summary = textOf(source.summary)
  const details = textOf(source.description)
  const route = `${method} ${path}${source.deprecated === true ? ' (deprecated)' : ''}`
  return [details?.startsWith(summary ?? '') ? undefined : summary, details, route].filter(Boolean).join('\n')
}

export class Signatures {
  private readonly requests: SchemaConverter
  private readonly uploads: SchemaConverter
  private readonly replies: SchemaConverter

  constructor(private readonly document: ApiDocument) {
    const inputNames = new Set<string>()
    this.requests = new SchemaConverter(document, 'request', inputNames)
    this.uploads = new SchemaConverter(document, 'upload', inputNames)
    this.replies = new SchemaConverter(document, 'reply')
  }

  input(parameters: DeclaredParameter[], requestBody: Fields, plan: BodyPlan | undefined): Converted {
    const properties: [string, Fields][] = []
    const required: string[] = []
    const uses = new Set<Definition>()
    function add(
      key: string,
      converted: Converted,
      isRequired: boolean,
      notes: unknown[],
      more?: Fields,
    ): void {
      const schema = fieldsOf(converted.schema)
      const description = [...new Set([...notes, schema.description].map(textOf))].filter(Boolean).join(' ')
      properties.push([key, { ...schema, ...(description && { description }), ...more }])
      for (const definition of converted.uses) uses.add(definition)
      if (isRequired) required.push(key)
    }

    for (const {
      key,
      name,
      in: place,
      schema,
      required: isRequired,
      description,
      deprecated,
    } of parameters) {
      const notes = [key !== name && `The ${place} parameter "${name}".`, description]
      add(key, this.requests.convert(schema), isRequired, notes, deprecated ? { deprecated } : undefined)
    }
    if (plan) {
      const notes = [
        requestBody.description,
        (plan.kind === 'text' || plan.kind === 'binary') && `Sent as ${plan.type}.`,
      ]
      add('body', this.body(plan), requestBody.required === true, notes)
    }
    const schema = {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    }
    return { schema, uses }
  }

  /** Undefined when a successful reply can be anything. */
  output({ method }: Operation, responses: unknown): Converted | undefined {
    if (method === 'HEAD') return EMPTY
    const replies = entriesOf(responses).map(([status, response]) => {
      const [media] = mediaOf(fieldsOf(response).content)
      const isEmpty = status === '204' || status === '205'
      return { type: isEmpty || !media ? EMPTY : this.reply(media), isSure: isEmpty || media !== undefined }
    })
    // A 200 without content is more often an omission than a promise.
    if (!replies.some(({ isSure }) => isSure) || replies.some(({ type }) => !type)) return undefined
    const types = [...new Map(replies.map(({ type }) => [JSON.stringify(type!.schema), type!])).values()]
    if (types.length === 1)
      return types[0] === EMPTY && replies.some(({ isSure }) => !isSure) ? undefined : types[0]
    return {
      schema: { anyOf: types.map(({ schema }) => schema) },
      uses: new Set(types.flatMap(({ uses }) => [...uses])),
    }
  }

  private body({ kind, schema, files }: BodyPlan): Converted {
    if (kind === 'binary') return plain(FILE_SCHEMA)
    if (kind !== 'text') return (files.size > 0 ? this.uploads : this.requests).convert(schema)
    // The schema of XML or CSV describes what the text holds.
    const isScalar = ['string', 'integer', 'number', 'boolean'].includes(kindsOf(fieldsOf(schema)).join())
    return isScalar ? this.requests.convert(schema) : TEXT
  }

  private reply({ kind, schema }: Media): Converted | undefined {
    if (kind === 'text' || kind === 'form') return TEXT
    if (kind === 'binary' || kind === 'multipart') return BINARY
    // What a file is depends on the type that the server gives it.
    if (!isObject(schema) || this.document.partsOf(schema, []).some(isFileSchema)) return undefined
    const converted = this.replies.convert(schema)
    return Object.keys(converted.schema as Fields).length > 0 ? converted : undefined
  }
}
