// The text or bytes of a document, or of one of its files, as data.
import { CORE_SCHEMA, load, mergeTag } from 'js-yaml'
import { decodeText, whyNotText } from '../../base/decode.js'
import { messageOf } from '../../base/objects.js'

/** Dates stay text, and `<<` merges. */
const YAML_SCHEMA = CORE_SCHEMA.withTags(mergeTag)

/** An error's message continues a subject: "is empty". */
export function parseDocument(source: string | Uint8Array, contentType?: string | null): unknown {
  const decoded = typeof source === 'string' ? source : decodeText(source, contentType)
  if (decoded === undefined)
    throw new Error(`${whyNotText(source as Uint8Array, contentType)}. Save it as UTF-8`)
  const text = decoded.replace(/^\ufeff+/, '')
  if (text.trim() === '') throw new Error('is empty')
  if (text.includes('\0')) throw new Error('is not UTF-8 text. Save it as UTF-8')
  if (/^\s*</.test(text)) throw new Error('is HTML or XML, not JSON or YAML')
  try {
    return JSON.parse(text)
  } catch {
    // YAML covers JSON, and its errors have a line.
  }
  try {
    return load(text, { schema: YAML_SCHEMA, json: true })
  } catch (error) {
    throw new Error(`is neither JSON nor YAML: ${messageOf(error).slice(0, 500)}`, { cause: error })
  }
}
