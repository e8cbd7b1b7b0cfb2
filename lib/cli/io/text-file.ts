// Reads a text file as an editor or a shell saved it: UTF-8, or UTF-16 with its byte order mark.
import { readFile } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { decodeText } from '../../base/decode.js'
import { UsageError } from './report.js'

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory',
  EACCES: 'permission is denied',
}

export function textOfFile(bytes: Uint8Array, name: string): string {
  const text = decodeText(bytes)
  // UTF-16 without its mark passes for UTF-8 that is full of NULs.
  if (text !== undefined && !text.includes('\0')) return text
  throw new UsageError(
    `${name}: this is not UTF-8 text, nor UTF-16 with a byte order mark. Save the file as UTF-8.`,
  )
}

/** `-` is standard input. */
export async function readTextFile(path: string): Promise<string> {
  let bytes: Buffer
  try {
    bytes = await (path === '-' ? buffer(process.stdin) : readFile(path))
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException
    throw new UsageError(`Cannot read ${path}: ${REASONS[code] ?? message}.`)
  }
  return textOfFile(bytes, path)
}
