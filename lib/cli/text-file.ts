// Reads a text file however an editor or a shell saved it.
import { isUtf8 } from 'node:buffer'
import { readFile } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { UsageError } from './report.js'

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory',
  EACCES: 'permission is denied',
}

/** By the byte order mark, else by the zero half of the first character, which is ASCII in code and JSON. */
function utf16OrderOf([first, second]: Buffer): 'le' | 'be' | undefined {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'le'
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? 'be' : undefined
}

function decode(bytes: Buffer, name: string): string {
  const order = utf16OrderOf(bytes)
  if (order && bytes.length % 2 === 0) return (order === 'be' ? bytes.swap16() : bytes).toString('utf16le')
  if (isUtf8(bytes)) return bytes.toString('utf8')
  // Which legacy code page it is cannot be told, and a wrong guess would change names and paths.
  const lines = bytes.toString('latin1').split('\n')
  const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, 'latin1'))) + 1
  throw new UsageError(`${name}:${line}: this line is not UTF-8 or UTF-16 text. Save the file as UTF-8.`)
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
  const text = decode(bytes, path).replace(/^\ufeff+/, '')
  if (text.startsWith('\0') || text[1] === '\0') {
    throw new UsageError(`${path}:1: this is not UTF-8 or UTF-16 text. Save the file as UTF-8.`)
  }
  return text
}
