// What the model is shown of an operation: its description, its input and its output.
import { isDeepStrictEqual } from 'node:util'
import { type Fields, isObject } from '../../base/objects.js'
import { kindsOf } from '../../base/schema-document.js'
import { type DeclaredBodyType, JSON_LINES } from './body-types.js'
import { type ApiDocument, fieldsOf, textOf } from './document.js'
import { BINARY_REPLY_SCHEMA, FILE_SCHEMA } from './files.js'
import type { Operation } from './operations.js'
import type { DeclaredParameter } from './parameters.js'
import type { DeclaredReplyType } from './reply-types.js'
import { type Converted, type Definition, SchemaConverter } from './schemas.js'
import { Subtypes } from './subtypes.js'

const plain = (schema: object): Converted => ({ schema, uses: new Set() })
const EMPTY = plain({ type: 'null' })
const TEXT = plain({ type: 'string' })
const LINES = plain({ type: ['string', 'array'] })
const BINARY = plain(BINARY_REPLY_SCHEMA)

function unionOf(members: Converted[]): Converted {
  const distinct =
    members.length > 1
      ? [...new Map(members.map((each) => [JSON.stringify(each.schema), each])).values()]
      : members
  if (distinct.length === 1) return distinct[0]!
  return {
    schema: { anyOf: distinct.map(({ schema }) => schema) },
    uses: new Set(distinct.flatMap(({ uses }) => [...uses])),
  }
}

/** Where the type of a value does not tell it. */
function noteOnBody(types: DeclaredBodyType[]): string | undefined {
  const essences = types.map(({ essence }) => essence)
  const mergePatch = essences.find((essence) => /[/.]merge-patch/.test(essence))
  if (mergePatch && !essences.includes('application/json'))
    return 'An object is sent as a merge patch, where a list replaces the whole list.'
  const notData = types.filter(({ kind }) => kind === 'text' || kind === 'binary').map(({ type }) => type)
  if (notData.length === 0) return undefined
  return `${notData.length < types.length ? 'Text or a file is sent' : 'Sent'} as ${notData.join(' or ')}.`
}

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

  constructor(document: ApiDocument) {
    const subtypes = new Subtypes(document)
    const inputNames = new Set<string>()
    this.requests = new SchemaConverter(document, subtypes, 'request', inputNames)
    this.uploads = new SchemaConverter(document, subtypes, 'upload', inputNames)
    this.replies = new SchemaConverter(document, subtypes, 'reply')
  }

  input(parameters: DeclaredParameter[], requestBody: Fields, bodyTypes: DeclaredBodyType[]): Converted {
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
    if (bodyTypes.length > 0) {
      const notes = [requestBody.description, noteOnBody(bodyTypes)]
      add('body', this.bodies(bodyTypes), requestBody.required === true, notes)
    }
    const schema = {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    }
    return { schema, uses }
  }

  /** Undefined when a successful reply can be anything. */
  output({ method }: Operation, replies: Map<string, DeclaredReplyType[]>): Converted | undefined {
    if (method === 'HEAD') return EMPTY
    const isEmpty = (status: string): boolean => status === '204' || status === '205'
    const types = [...replies].flatMap(([status, offered]) =>
      isEmpty(status) || offered.length === 0
        ? EMPTY
        : offered.filter(({ isShown }) => isShown).map((type) => this.reply(type)),
    )
    if (types.length === 0 || types.includes(undefined)) return undefined
    const union = unionOf(types as Converted[])
    // A 200 without content is more often an omission than a promise.
    return union === EMPTY && ![...replies.keys()].every(isEmpty) ? undefined : union
  }

  /** A schema that several types share is shown once, with its files if one of them can hold files. */
  private bodies(types: DeclaredBodyType[]): Converted {
    const isForData = ({ kind }: DeclaredBodyType): boolean => kind !== 'text' && kind !== 'binary'
    const standInOf = (type: DeclaredBodyType): DeclaredBodyType => {
      const alike = types.filter((other) => isForData(other) && isDeepStrictEqual(other.schema, type.schema))
      return alike.find(({ files }) => files.size > 0) ?? alike[0]!
    }
    const shown = new Set(types.map((type) => (isForData(type) ? standInOf(type) : type)))
    return unionOf([...shown].map((type) => this.body(type)))
  }

  private body({ kind, essence, schema, files }: DeclaredBodyType): Converted {
    if (kind === 'binary') return plain(FILE_SCHEMA)
    if (kind !== 'text') return (files.size > 0 ? this.uploads : this.requests).convert(schema)
    if (JSON_LINES.test(essence)) return LINES
    // The schema of XML or CSV describes what the text holds.
    const isScalar = ['string', 'integer', 'number', 'boolean'].includes(kindsOf(fieldsOf(schema)).join())
    return isScalar ? this.requests.convert(schema) : TEXT
  }

  private reply({ form, schema }: DeclaredReplyType): Converted | undefined {
    if (form === 'text') return TEXT
    if (form === 'bytes') return BINARY
    if (form === 'unknown' || !isObject(schema)) return undefined
    const converted = this.replies.convert(schema)
    return Object.keys(converted.schema as Fields).length > 0 ? converted : undefined
  }
}
