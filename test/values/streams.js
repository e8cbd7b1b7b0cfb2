// Replies that come in pieces.
import { createReadStream, readFileSync } from 'node:fs'
import { Readable } from 'node:stream'

const FILE = new URL(import.meta.url)
const TEXT = readFileSync(FILE, 'utf8')
const bytesOf = (text) => Array.from(Buffer.from(text), (byte) => Uint8Array.of(byte))

async function* progress() {
  yield 'working'
  yield 'done'
}

async function* breaking() {
  yield 'a'
  throw new Error('connection reset')
}

class Page {
  data = [1, 2];
  [Symbol.asyncIterator] = progress
}

/** Each has what makes it, and the reply. */
export const WHOLE = {
  'a file as text': [() => createReadStream(FILE, { encoding: 'utf8', highWaterMark: 500 }), TEXT],
  'a file as bytes': [() => createReadStream(FILE, { highWaterMark: 500 }), TEXT],
  'characters split between chunks': [() => ReadableStream.from(bytesOf('é😀')), 'é😀'],
  'a web stream of text': [() => ReadableStream.from(['a', '', 'b']), 'ab'],
  lines: [() => Readable.from(['a', 'b']), ['a', 'b']],
  rows: [() => ReadableStream.from([{ id: 1n }, 'b']), [{ id: '1' }, 'b']],
  'no rows': [() => Readable.from([]), []],
  'no text': [() => new Blob([]), ''],
  'a Blob': [() => new Blob(['a', 'b']), 'ab'],
  'a Response': [() => new Response('tea'), 'tea'],
  'a Response whose text is JSON': [() => new Response('{}'), {}],
  'a Response with a long id': [
    () => new Response('[9007199254740993]', { headers: { 'content-type': 'application/json' } }),
    ['9007199254740993'],
  ],
  'a Response with a charset': [
    () =>
      new Response(Uint8Array.of(0x80), { headers: { 'content-type': 'text/csv; charset=windows-1252' } }),
    '€',
  ],
  'UTF-16 with its mark': [() => new Blob([Buffer.from('\ufeffPiña', 'utf16le')]), 'Piña'],
  'a Response with JSON': [() => Response.json({ a: 1 }), { a: 1 }],
  'a Response without a body': [() => new Response(null, { status: 204 }), ''],
  'a generator': [progress, 'done'],
  'a promise of data that can also be iterated': [async () => new Page(), { data: [1, 2] }],
}

/** Each has what makes it, and a pattern for the error, with `maxToolResultBytes` at 10,000. */
export const REFUSED = {
  'too much text': [
    () => new Response('é'.repeat(6000)),
    /^LimitError.*its Response has more than.*maxToolResultBytes/,
  ],
  'endless rows': [
    () =>
      new Readable({
        objectMode: true,
        read() {
          this.push({})
        },
      }),
    /its Readable has more than/,
  ],
  'endless nothing': [
    () => new ReadableStream({ pull: (stream) => stream.enqueue('') }),
    /its ReadableStream has more than/,
  ],
  'a stream that breaks': [() => Readable.from(breaking()), /connection reset/],
  'a missing file': [() => createReadStream(new URL('missing', FILE)), /ENOENT/],
  'a Response that failed': [
    () => new Response('down', { status: 502 }),
    /status 502.*"status":502,"body":"down"/,
  ],
  'a Response that failed with too much to say': [
    () => new Response('x'.repeat(20_000), { status: 429 }),
    /status 429.*"status":429/,
  ],
  'a Response that announces too much': [
    () => new Response(ReadableStream.from(['a']), { headers: { 'content-length': '20000' } }),
    /^LimitError.*its Response has more than/,
  ],
  'a stream inside the reply': [() => ({ body: Readable.from(['a']) }), /body is a stream \(Readable\)/],
  'a web stream inside the reply': [() => [new Blob(['a']).stream()], /\[0\] is a stream \(ReadableStream\)/],
}
