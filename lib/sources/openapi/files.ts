// Bytes in a program's arguments and replies, which are JSON.
import { Buffer } from 'node:buffer'
import { type Fields, isObject } from '../../base/objects.js'
import { textOf } from './document.js'
import { BadArgument } from './errors.js'
import { essenceOf } from './media.js'

export const FILE_SCHEMA = {
  description: 'A file: its text, its bytes, or an object with either `text` or `base64`.',
  anyOf: [
    { type: 'string' },
    { type: 'array', items: { type: 'integer', minimum: 0, maximum: 255 } },
    {
      type: 'object',
      properties: {
        text: { type: 'string' },
        base64: { type: 'string' },
        filename: { type: 'string' },
        mimeType: { type: 'string' },
      },
      additionalProperties: false,
    },
  ],
}

const FILE_KEYS = ['text', 'base64', 'filename', 'mimeType']

export const BINARY_REPLY_SCHEMA = {
  type: 'object',
  properties: { mimeType: { type: 'string' }, base64: { type: 'string' } },
  required: ['mimeType', 'base64'],
}

export function binaryReply(bytes: Buffer, mimeType: string): object {
  return { mimeType, base64: bytes.toString('base64') }
}

/** As Swagger 2, OpenAPI 3.0 and OpenAPI 3.1 say it. */
export function isFileSchema({ type, format, contentMediaType, contentEncoding }: Fields): boolean {
  return type === 'file' || format === 'binary' || (contentMediaType !== undefined && !contentEncoding)
}

/** Whether a program may mean it as a file. */
export function isFileValue(value: unknown): boolean {
  if (typeof value === 'string' || value instanceof Uint8Array) return true
  if (Array.isArray(value)) return value.every((item) => typeof item === 'number')
  return isObject(value) && typeof (value.base64 ?? value.text) === 'string'
}

/** It is a file even in a field that is not declared as one. OpenAPI 3.1 may declare a file by saying nothing. */
export function isNamedFile(value: unknown): boolean {
  return (
    isObject(value) &&
    isFileValue(value) &&
    typeof value.filename === 'string' &&
    Object.keys(value).every((key) => FILE_KEYS.includes(key))
  )
}

export interface Upload {
  bytes: Buffer<ArrayBuffer>
  filename?: string
  mimeType?: string
}

function bytesOf(value: unknown, place: string): Buffer<ArrayBuffer> {
  if (typeof value === 'string') return Buffer.from(value)
  if (Array.isArray(value) || value instanceof Uint8Array) return Buffer.from(value as number[])
  const { text, base64 } = isObject(value) ? value : ({} as Fields)
  if (typeof text === 'string' && base64 === undefined) return Buffer.from(text)
  if (typeof base64 !== 'string' || text !== undefined) {
    throw new BadArgument(`${place} must have either text or base64`)
  }
  // `Buffer` would skip what it cannot read.
  if (/[^\w+/=\r\n-]/.test(base64)) throw new BadArgument(`${place}/base64 is not base64`)
  return Buffer.from(base64, 'base64')
}

export function uploadOf(value: unknown, place: string): Upload {
  const { filename, mimeType } = isObject(value) ? value : ({} as Fields)
  const type = textOf(mimeType)
  if (type && (!essenceOf(type) || /[^ -~]|\*/.test(type))) {
    throw new BadArgument(`${place}/mimeType must be a media type, like image/png`)
  }
  return { bytes: bytesOf(value, place), filename: textOf(filename), mimeType: type }
}
