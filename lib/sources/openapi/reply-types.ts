// The media types in which an operation answers: which are asked for, and as what each reaches the program.
import { isDeepStrictEqual } from 'node:util'
import type { Fields } from '../../base/objects.js'
import { entriesOf, listOf } from '../../base/schema-document.js'
import { type ApiDocument, fieldsOf, textOf } from './document.js'
import { isFileSchema } from './files.js'
import { BYTES, isStructured, isTwinOfJson, type Media, mediaOf, valueKindsOf } from './media.js'

const FORMAT_PARAMETER = /^\$?(alt|ext|extension|f)$|(format|output)$/i
/** Vendors' types that are files, whatever schema they share with JSON. */
const VENDOR_FILE = /openxmlformats|vnd\.(ms-|oasis|apache|google-earth)|protobuf/

export interface ReplyType extends Pick<Media, 'type' | 'essence'> {
  form: 'data' | 'text' | 'bytes' | 'unknown'
  /** It is data, and an object or an array. */
  isStructured: boolean
  /** Its schema says so. */
  isString: boolean
}

export interface DeclaredReplyType extends ReplyType {
  schema: unknown
  /** In the declarations. The XML twin of a JSON reply is not, unless a parameter may ask for it. */
  isShown: boolean
}

function formOf({ kind, essence, schema }: Media, document: ApiDocument): ReplyType['form'] {
  if (kind === 'text' || kind === 'form') return 'text'
  const parts = document.partsOf(schema, [])
  // Swagger 2 lists the types of a download and of its errors together.
  if (parts.some(({ type }) => type === 'file')) return 'bytes'
  if (parts.some(isFileSchema)) return kind === 'json' ? 'unknown' : 'bytes'
  if (kind === 'json' || kind === 'any') return 'data'
  // Such as `application/vnd.github.object`, which is JSON by another name.
  const mayBeJson = essence === BYTES || (essence.includes('/vnd.') && !VENDOR_FILE.test(essence))
  if (!mayBeJson || !isStructured(schema, document)) return 'bytes'
  return essence === BYTES ? 'unknown' : 'data'
}

function mayPickFormat(parameter: Fields, document: ApiDocument): boolean {
  const values = document.partsOf(parameter.schema).flatMap((part) => listOf(part.enum))
  return (
    FORMAT_PARAMETER.test(textOf(parameter.name) ?? '') ||
    values.some((value) => /^(xml|yaml)$/i.test(String(value)))
  )
}

/** By status, best first. */
export function replyTypesOf(
  { responses, parameters }: Fields,
  document: ApiDocument,
): Map<string, DeclaredReplyType[]> {
  let picks: boolean | undefined
  const canPick = (): boolean =>
    (picks ??= (parameters as Fields[]).some((parameter) => mayPickFormat(parameter, document)))
  return new Map(
    entriesOf(responses).map(([status, response]) => {
      const offered = mediaOf(fieldsOf(response).content, document)
      const types = offered.map((media) => {
        const { type, essence, schema } = media
        const form = formOf(media, document)
        return {
          type,
          essence,
          schema,
          form,
          isStructured: (form === 'data' || form === 'unknown') && isStructured(schema, document),
          isString: form === 'text' && [...valueKindsOf(schema, document)].join() === 'string',
          isShown: !isTwinOfJson(media, offered) || canPick(),
        }
      })
      return [status.toUpperCase(), types]
    }),
  )
}

/**
 * The best type of each status, and the others at a lower quality. A vendor's variants of the data are left out: GitHub
 * answers with any of them that it finds in the header, whatever its quality.
 */
export function acceptOf(replies: Map<string, ReplyType[]>): string | undefined {
  const lists = [...replies.values()]
  const best = new Set(lists.flatMap(([first]) => first?.type ?? []))
  const isVariant = ({ essence, form }: ReplyType, [first]: ReplyType[]): boolean =>
    first!.form === 'data' &&
    (form === 'data' ? !essence.includes('*') : form === 'text' && essence.includes('/vnd.'))
  const others = new Set(
    lists.flatMap((list) =>
      list.filter((each) => !best.has(each.type) && !isVariant(each, list)).map(({ type }) => type),
    ),
  )
  return [...best, ...Array.from(others, (type) => `${type};q=0.5`)].join(', ') || undefined
}

/** The types between which a program may choose. Empty where all of a status come to the same. */
export function choicesOf(replies: Map<string, DeclaredReplyType[]>): string[] {
  const choices = [...replies.values()].flatMap((list) => {
    // `text/json` and the like, beside the first.
    const isRespelling = ({ form, essence, schema }: DeclaredReplyType, index: number): boolean =>
      index > 0 && form === 'data' && !essence.includes('/vnd.') && isDeepStrictEqual(schema, list[0]!.schema)
    const distinct = list.filter(
      (each, index) => each.isShown && !each.essence.includes('*') && !isRespelling(each, index),
    )
    return distinct.length > 1 ? distinct.map(({ type }) => type) : []
  })
  return [...new Set(choices)]
}
