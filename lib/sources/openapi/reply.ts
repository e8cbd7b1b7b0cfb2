// A response's body as data.
import { Buffer, isUtf8 } from 'node:buffer'
import { parseExactJson } from '../../tools/lenient/exact-json.js'
import { binaryReply } from './files.js'
import { BYTES, essenceOf, kindOfMedia } from './media.js'

/** Stops reading at `limit` bytes, counted after decompression. */
export async function readBytes(
  response: Response,
  limit: number,
): Promise<{ bytes: Buffer; isCut: boolean }> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk)
    size += chunk.length
    if (size > limit) break
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, limit)), isCut: size > limit }
}

export function textOfBody(bytes: Buffer, contentType: string): string {
  const charset = /;\s*charset="?([\w-]+)/i.exec(contentType)?.[1]
  try {
    return new TextDecoder(charset).decode(bytes)
  } catch {
    return new TextDecoder().decode(bytes) // No such charset.
  }
}

/** Undefined if the text is not JSON. */
export function jsonOf(text: string): unknown {
  try {
    return parseExactJson(text)
  } catch {
    return undefined
  }
}

export interface ExpectedReply {
  /** The media type that the document gives. */
  type?: string
  /** Its schema is that of an object or an array. */
  isStructured: boolean
}

/** By the response's own type. The document decides where the server names none, or labels JSON as text. */
export function dataOfBody(
  bytes: Buffer,
  headers: Headers,
  expected: ExpectedReply,
  warn: (problem: string) => void,
): unknown {
  if (bytes.length === 0) {
    const isText = kindOfMedia(expected.type ?? '') === 'text' && headers.has('content-type')
    return isText ? '' : null
  }
  const type = headers.get('content-type') ?? expected.type ?? '*/*'
  const kind = kindOfMedia(type)
  if (kind === 'binary' || kind === 'multipart' || (kind === 'any' && !isUtf8(bytes)))
    return binaryReply(bytes, type.includes('*') ? BYTES : essenceOf(type))
  const text = textOfBody(bytes, type)
  if (kind !== 'json' && kind !== 'any' && !expected.isStructured) return text
  const data = jsonOf(text)
  if (data !== undefined) return data
  if (kind === 'json') warn('its reply is not the JSON that it claims to be, and arrived as text')
  return text
}

/** `Retry-After` is seconds or a date. A date is read by the server's clock. */
export function retryAfterMsOf(headers: Headers): number | undefined {
  const value = headers.get('retry-after') ?? ''
  if (/^\d+(\.\d+)?$/.test(value)) return Math.ceil(Number(value) * 1000)
  const ms = /GMT$/.test(value)
    ? Date.parse(value) - (Date.parse(headers.get('date') ?? '') || Date.now())
    : NaN
  return Number.isNaN(ms) ? undefined : Math.max(0, ms)
}
