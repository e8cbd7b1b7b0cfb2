// A request's body: which of the document's media types is used, and how a value is written in it.
import { type Fields, isObject } from '../../base/objects.js'
import { entriesOf, kindsOf } from '../../base/schema-document.js'
import { stringifyExactJson } from '../../tools/lenient/exact-json.js'
import { type ApiDocument, fieldsOf, textOf } from './document.js'
import { BadArgument } from './errors.js'
import { isFileSchema, uploadOf } from './files.js'
import { BYTES, essenceOf, JSON_TYPE, kindOfMedia, type Media, mediaOf } from './media.js'
import { encodingOf } from './parameters.js'
import { joinPairs, type Pair, pairsOf, scalarText, verbatim } from './styles.js'

export interface BodyPlan extends Media {
  /** The fields of a multipart body that hold files. */
  files: Set<string>
}

export interface Body {
  content: string | Uint8Array<ArrayBuffer> | FormData
  /** `fetch` writes that of a multipart body, with its boundary. */
  type?: string
}

function fileFieldsOf(schema: unknown, document: ApiDocument): Set<string> {
  const properties = document.partsOf(schema).flatMap((part) => entriesOf(part.properties))
  const holdsFiles = (property: unknown): boolean =>
    document.partsOf(property, ['allOf', 'anyOf', 'oneOf', 'items']).some(isFileSchema)
  return new Set(properties.filter(([, property]) => holdsFiles(property)).map(([name]) => name))
}

export function planBody(requestBody: Fields, document: ApiDocument): BodyPlan {
  const offered = mediaOf(requestBody.content).map((media) => ({
    ...media,
    files: media.kind === 'multipart' ? fileFieldsOf(media.schema, document) : new Set<string>(),
  }))
  const [best = { type: JSON_TYPE, kind: 'json', encoding: {}, files: new Set() } satisfies BodyPlan] =
    offered
  // A form cannot hold a file.
  if (best.kind === 'form') return offered.find(({ files }) => files.size > 0) ?? best
  const parts = document.partsOf(best.schema)
  if (best.kind === 'any' && parts.some(isFileSchema)) return { ...best, kind: 'binary' }
  if (best.kind === 'any' && parts.length > 0 && parts.every((part) => kindsOf(part).join() === 'string')) {
    return { ...best, kind: 'text', type: 'text/plain' }
  }
  const isOpenJson = best.kind === 'any' || (best.kind === 'json' && best.type.includes('*'))
  return isOpenJson ? { ...best, kind: 'json', type: JSON_TYPE } : best
}

function membersOf(value: unknown): [string, unknown][] {
  if (!isObject(value)) throw new BadArgument('/body must be an object, as it is sent as a form')
  return Object.entries(value).filter(([, member]) => member !== undefined)
}

function hasStyle({ style, explode, allowReserved }: Fields): boolean {
  return (style ?? explode ?? allowReserved) !== undefined
}

function isJsonField({ contentType }: Fields): boolean {
  return kindOfMedia(textOf(contentType) ?? '') === 'json'
}

/** A field with no style is text, or JSON if it is an object, and a list repeats it. */
function formText(value: unknown, { encoding }: BodyPlan): string {
  if (typeof value === 'string') return value
  const pairs = membersOf(value).flatMap(([name, member]): Pair[] => {
    const rules = fieldsOf(encoding[name])
    if (hasStyle(rules)) return pairsOf(member, encodingOf(name, rules))
    return pairsOf(isJsonField(rules) ? stringifyExactJson(member) : [member].flat(), { name })
  })
  return joinPairs(pairs, '&')
}

/** The first of the listed types that is no range. */
function definiteType(types: unknown): string | undefined {
  return textOf(types)
    ?.split(/\s*,\s*/)
    .find((type) => !type.includes('*'))
}

function multipartForm(value: unknown, { encoding, files }: BodyPlan): FormData {
  const form = new FormData()
  // A file without a name is a field that has a type, and whose line ends `FormData` leaves alone.
  const addField = (name: string, text: string, type?: string): void =>
    form.append(
      name,
      type || /[\r\n]/.test(text) ? new File([text], '', { type: type ?? 'text/plain' }) : text,
    )

  for (const [name, member] of membersOf(value)) {
    if (member === null) continue
    const rules = fieldsOf(encoding[name])
    const type = definiteType(rules.contentType)
    const items = [member].flat() as unknown[]
    // OpenAPI 3.1 may declare a file by saying nothing.
    if (files.has(name) || items.some(isNamedFile)) {
      for (const item of typeof items[0] === 'number' ? [member] : items) {
        const { bytes, filename = name, mimeType = type ?? BYTES } = uploadOf(item, `/body/${name}`)
        form.append(name, new File([bytes], filename, { type: mimeType }))
      }
    } else if (hasStyle(rules)) {
      for (const [key, text] of pairsOf(member, encodingOf(name, rules), verbatim)) addField(key, text)
    } else if (isJsonField(rules) && typeof member !== 'string') {
      addField(name, stringifyExactJson(member), type)
    } else {
      for (const item of items)
        addField(name, scalarText(item), type ?? (typeof item === 'object' ? JSON_TYPE : undefined))
    }
  }
  return form
}

function isNamedFile(value: unknown): boolean {
  return isObject(value) && typeof value.base64 === 'string' && typeof value.filename === 'string'
}

export function writeBody(value: unknown, plan: BodyPlan): Body {
  const { kind, type } = plan
  if (kind === 'json') return { content: stringifyExactJson(value), type }
  if (kind === 'form') return { content: formText(value, plan), type }
  if (kind === 'multipart') return { content: multipartForm(value, plan) }
  if (kind === 'text') {
    const essence = definiteType(essenceOf(type)) ?? 'text/plain'
    // Without it, a server may take `text/…` for Latin-1.
    return {
      content: scalarText(value),
      type: essence.startsWith('text/') ? `${essence}; charset=utf-8` : type,
    }
  }
  const { bytes, mimeType = BYTES } = uploadOf(value, '/body')
  return { content: bytes, type: definiteType(type) ?? mimeType }
}
