// A value, written in the media type that was chosen for it.
import { type Fields, isObject } from '../../base/objects.js'
import { stringifyExactJson } from '../../tools/lenient/exact-json.js'
import { type BodyType, JSON_LINES } from './body-types.js'
import { fieldsOf, textOf } from './document.js'
import { BadArgument } from './errors.js'
import { isNamedFile, uploadOf } from './files.js'
import { BYTES, JSON_TYPE, kindOfMedia } from './media.js'
import { encodingOf } from './parameters.js'
import { joinPairs, type Pair, pairsOf, scalarText, unwrittenPartOf, verbatim } from './styles.js'

export interface Body {
  content: string | Uint8Array<ArrayBuffer>
  type: string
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
export function formText(value: unknown, encoding: Fields): string {
  if (typeof value === 'string') return value
  const pairs = membersOf(value).flatMap(([name, member]): Pair[] => {
    const rules = fieldsOf(encoding[name])
    if (hasStyle(rules)) return pairsOf(member, encodingOf(name, rules))
    return pairsOf(isJsonField(rules) ? stringifyExactJson(member) : [member].flat(), { name })
  })
  return joinPairs(pairs, '&')
}

/** The pointer to the first part of an object that a form would leave out. A multipart one has no null either. */
export function unwrittenFieldOf(
  value: unknown,
  { kind, encoding }: Pick<BodyType, 'kind' | 'encoding'>,
): string | undefined {
  if ((kind !== 'form' && kind !== 'multipart') || !isObject(value)) return undefined
  for (const [name, member] of membersOf(value)) {
    if (member === null && kind === 'multipart') return `/${name}`
    const rules = fieldsOf(encoding[name])
    const isLeftOut = Array.isArray(member) && member.length === 0 && !isJsonField(rules)
    const part = hasStyle(rules)
      ? unwrittenPartOf(member, encodingOf(name, rules))
      : isLeftOut
        ? ''
        : undefined
    if (part !== undefined) return `/${name}${part}`
  }
  return undefined
}

/** The first of the listed types that is no range. */
function definiteType(types: unknown): string | undefined {
  return textOf(types)
    ?.split(/\s*,\s*/)
    .find((type) => !type.includes('*'))
}

function multipartForm(value: unknown, { encoding, files }: BodyType): FormData {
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

/** As bytes, since a `fetch` takes no `FormData` but that of its own package, and would send the words "[object FormData]". */
async function multipartBody(form: FormData): Promise<Body> {
  const written = new Response(form)
  return { type: written.headers.get('content-type')!, content: new Uint8Array(await written.arrayBuffer()) }
}

function textBody(value: unknown, { type, essence }: BodyType): Body {
  const isLines = Array.isArray(value) && JSON_LINES.test(essence)
  const content = isLines ? value.map((item) => `${stringifyExactJson(item)}\n`).join('') : scalarText(value)
  // Without it, a server may take `text/…` for Latin-1.
  return {
    content,
    type: essence.startsWith('text/') ? `${definiteType(essence) ?? 'text/plain'}; charset=utf-8` : type,
  }
}

export async function writeBody(value: unknown, bodyType: BodyType): Promise<Body> {
  const { kind, type, encoding } = bodyType
  if (kind === 'json') return { content: stringifyExactJson(value), type }
  if (kind === 'form') return { content: formText(value, encoding), type }
  if (kind === 'multipart') return multipartBody(multipartForm(value, bodyType))
  if (kind === 'text') return textBody(value, bodyType)
  const { bytes, mimeType = BYTES } = uploadOf(value, '/body')
  return { content: bytes, type: definiteType(type) ?? mimeType }
}
