// A response's body as data.
import type { Buffer } from 'node:buffer'
import { decodeText, whyNotText } from '../../base/decode.js'
import { parseExactJson } from '../../tools/lenient/exact-json.js'
import { binaryReply } from './files.js'
import { BYTES, essenceOf, kindOfMedia } from './media.js'
import type { ReplyType } from './reply-types.js'

/** Undefined if the text is not JSON. */
export function jsonOf(text: string): unknown {
  try {
    return parseExactJson(text)
  } catch {
    return undefined
  }
}

/**
 * Where the document promises only bytes or only text, that is what arrives: a stored file may have any type. Otherwise
 * the response's own type decides, and the document only where the server names none or labels JSON as text.
 */
export function dataOfBody(
  bytes: Buffer,
  contentType: string | null,
  promised: ReplyType[],
  warn: (problem: string) => void,
): unknown {
  const isOnly = (form: ReplyType['form']): boolean =>
    promised.length > 0 && promised.every((each) => each.form === form)
  const type = contentType && essenceOf(contentType) ? contentType : (promised[0]?.type ?? '*/*')
  const asBytes = (): object => binaryReply(bytes, essenceOf(type).includes('*') ? BYTES : essenceOf(type))
  if (bytes.length === 0 && contentType === null) return null
  if (isOnly('bytes')) return asBytes()
  if (bytes.length === 0) return promised[0]?.form === 'text' ? '' : null

  const kind = kindOfMedia(type)
  const declared = promised.find(({ essence }) => essence === essenceOf(type))
  const isBytes = kind === 'binary' || kind === 'multipart'
  if (declared?.form === 'bytes') return asBytes()
  const text = decodeText(bytes, type)
  if (text === undefined) {
    if (!isBytes && kind !== 'any')
      warn(`its reply ${whyNotText(bytes, type)}, and arrived as { mimeType, base64 }`)
    return asBytes()
  }
  const expectsData = (declared ?? promised[0])?.isStructured === true
  if (isBytes) return (expectsData ? jsonOf(text) : isOnly('text') ? text : undefined) ?? asBytes()
  if (kind === 'json' ? isOnly('text') && promised[0]!.isString : kind !== 'any' && !expectsData) return text
  const data = jsonOf(text)
  if (data !== undefined) return data
  if (kind === 'json') warn('its reply is not the JSON that it claims to be, and arrived as text')
  return text
}
