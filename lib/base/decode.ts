// The one way from bytes to text. Nothing is guessed, since a wrong guess changes names in silence.
// Node's own TextDecoder will not do: several releases read Windows-1252 as Latin-1, and lose its "€".
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js'

function encodingOf(bytes: Uint8Array, contentType: string | null | undefined): string {
  return getBOMEncoding(bytes) ?? /;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType ?? '')?.[1] ?? 'UTF-8'
}

/** By the byte order mark, else the charset of `contentType`, else as UTF-8. Undefined if the bytes are no such text. */
export function decodeText(bytes: Uint8Array, contentType?: string | null): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes, contentType), { fatal: true }).decode(bytes)
  } catch {
    return undefined
  }
}

/** Says why `decodeText` gave nothing, after a subject: "is not UTF-8 text". */
export function whyNotText(bytes: Uint8Array, contentType?: string | null): string {
  return `is not ${encodingOf(bytes, contentType).slice(0, 40).toUpperCase()} text`
}
