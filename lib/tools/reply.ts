// From what a tool's function gives (a value, a promise, a generator or a stream) to its reply.
import { isThenable, namedError } from '../base/objects.js'
import { bytesOf, classNameOf, isStream, isTypedArray, tagOf } from '../values/kinds.js'
import { serialize } from '../values/serialize.js'
import type { CallScope } from './host-tool.js'
import { parseExactJson } from './lenient/exact-json.js'
import { tooLarge } from './reply-size.js'

type Scope = Pick<CallScope, 'context' | 'maxReplyBytes' | 'raw' | 'warn' | 'returned'>
type Step = { done?: boolean; value?: unknown }
interface Source {
  next(): PromiseLike<Step>
  stop(): unknown
}
interface Content {
  /** What messages call it. */
  name: string
  stream: AsyncIterable<unknown>
  /** Its media type and its length, where it declares them. */
  type?: string | null
  size?: number
}

/** A source that is always ready would otherwise starve the event loop, and with it the run's timeout. */
const MAX_BUSY_MS = 5
/** A thenable may resolve to itself, which a promise would follow for ever. */
const MAX_THENABLES = 100

function open(stream: AsyncIterable<unknown> & { destroy?(): unknown }): Source {
  if (tagOf(stream) === 'ReadableStream') {
    const reader = (stream as ReadableStream).getReader()
    return { next: () => reader.read(), stop: () => reader.cancel() }
  }
  const iterator = stream[Symbol.asyncIterator]()
  // `return` waits for a read that is under way, and `destroy` ends it.
  return { next: () => iterator.next(), stop: () => (stream.destroy?.(), iterator.return?.()) }
}

/** Gives what the source returns. Stops it when `take` throws or the run ends. */
async function drain(source: Source, scope: Scope, take: (item: unknown) => void): Promise<unknown> {
  // Its own, since Node warns of a signal with more than ten listeners.
  const signal = AbortSignal.any([scope.context.abortSignal])
  const stop = (): void => void new Promise((resolve) => resolve(source.stop())).catch(() => {})
  signal.addEventListener('abort', stop)
  try {
    for (let since = performance.now(); !signal.aborted;) {
      const step = await source.next()
      if (signal.aborted) break
      if (step.done) return step.value
      take(step.value)
      if (performance.now() - since < MAX_BUSY_MS) continue
      await new Promise((resolve) => setTimeout(resolve))
      since = performance.now()
    }
    throw Object.assign(namedError('AbortError', 'The tool was stopped half-way'), { unknownOutcome: true })
  } catch (thrown) {
    stop()
    throw thrown
  } finally {
    signal.removeEventListener('abort', stop)
  }
}

async function lastYield(id: string, values: AsyncIterable<unknown>, scope: Scope): Promise<unknown> {
  let last: unknown
  let count = 0
  const end = await drain(open(values), scope, (value) => ((last = value), count++))
  scope.returned()
  // A generator reports progress, but a cursor's items are all data.
  if (count > 1 && !('throw' in values))
    scope.warn(`${id} returned an async iterable of ${count} items, and its reply is only the last.`)
  return last === undefined ? end : last
}

function joinBytes(chunks: (string | Uint8Array)[]): Uint8Array {
  const parts = chunks.map((chunk) => (typeof chunk === 'string' ? new TextEncoder().encode(chunk) : chunk))
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0))
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0)
  return whole
}

async function textOrBytes({ name, type }: Content, bytes: Uint8Array, scope: Scope): Promise<unknown> {
  // Its tables would slow every start down.
  const { decodeText, whyNotText } = await import('../base/decode.js')
  const text = decodeText(bytes, type)
  if (text !== undefined) return text
  scope.warn(
    `${name} ${whyNotText(bytes, type)}, and arrived as an array of bytes. If it is text in another ` +
      "encoding, name that: new TextDecoder('windows-1252').decode(Uint8Array.from(bytes)).",
  )
  return bytes
}

/** Bytes and text become one string, or else stay bytes. Anything else becomes an array. */
async function readWhole(content: Content, scope: Scope): Promise<unknown> {
  const { name, stream, size = 0 } = content
  const { readableObjectMode: hasItems = false } = stream as { readableObjectMode?: boolean }
  const items: unknown[] = []
  let isText: boolean | undefined
  let room = scope.maxReplyBytes
  await drain(open(stream), scope, (chunk) => {
    const bytes = isTypedArray(chunk) ? chunk : bytesOf(chunk as object)
    isText = isText !== false && (bytes !== undefined || (typeof chunk === 'string' && !hasItems))
    const json = isText
      ? undefined
      : serialize(chunk, {
          subject: "a tool's reply",
          maxLength: scope.maxReplyBytes,
          warn: (text) => scope.warn(text),
        })
    room -= isText ? (bytes?.byteLength ?? (chunk as string).length) || 1 : (json?.length ?? 0) + 1
    if (room < 0 || size > scope.maxReplyBytes) throw tooLarge(name, scope.maxReplyBytes)
    // A copy, since a source may fill the same buffer again.
    if (isText && bytes) items.push(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength).slice())
    else items.push(isText ? chunk : JSON.parse(json ?? 'null'))
  })
  if (!(isText ?? !hasItems)) return items
  if (items.every((item) => typeof item === 'string')) return items.join('')
  return textOrBytes(content, joinBytes(items as (string | Uint8Array)[]), scope)
}

async function readBody(name: string, { body, headers }: Response, scope: Scope): Promise<unknown> {
  const size = Number(headers.get('content-length'))
  return body ? readWhole({ name, stream: body, type: headers.get('content-type'), size }, scope) : ''
}

async function readResponse(name: string, response: Response, scope: Scope): Promise<unknown> {
  const text = await readBody(name, response, scope)
  const isJson = /[/+]json\b/i.test(response.headers.get('content-type') ?? '')
  if (scope.raw || !isJson || typeof text !== 'string') return text
  try {
    return parseExactJson(text)
  } catch {
    if (text) scope.warn(`${name} is not the JSON that it claims to be.`)
    return text
  }
}

/** The status says what became of the call, so no trouble with the body may hide it. */
async function throwStatus(id: string, response: Response, scope: Scope): Promise<never> {
  const { context, maxReplyBytes } = scope
  const quiet = { context, maxReplyBytes, raw: true, warn() {}, returned() {} }
  const body = await readBody(id, response, quiet).catch(() => '')
  const { status } = response
  throw Object.assign(new Error(`${id}: its Response has status ${status}`), {
    status,
    body: typeof body === 'string' ? body : '',
  })
}

/** It has followed every thenable already. */
function isPlainPromise(value: unknown): value is Promise<unknown> {
  return value instanceof Promise && value.constructor === Promise && value.then === Promise.prototype.then
}

function read(id: string, value: unknown, scope: Scope, thenables: number): unknown {
  let isUnfinished = false
  try {
    if ((isUnfinished = isThenable(value))) {
      if (thenables === MAX_THENABLES)
        throw new TypeError(`${id} returned a thenable that never gives a value`)
      if (isPlainPromise(value)) return value.then((settled) => read(id, settled, scope, thenables + 1))
      return new Promise<[unknown]>((resolve, reject) => {
        ;(value as PromiseLike<unknown>).then((settled) => resolve([settled]), reject)
      }).then(([settled]) => read(id, settled, scope, thenables + 1))
    }
    if (typeof value !== 'object' || value === null) return value
    const tag = tagOf(value)
    const name = (): string => `${id}: the tool ran, but its ${classNameOf(value)}`
    if (isStream(value)) return readWhole({ name: name(), stream: value }, scope)
    if (tag === 'Response') {
      const response = value as Response
      // A refused request has not done the tool's work.
      isUnfinished = !response.ok
      return response.ok ? readResponse(name(), response, scope) : throwStatus(id, response, scope)
    }
    if (tag === 'Blob' || tag === 'File') {
      const blob = value as Blob
      if (blob.size > scope.maxReplyBytes) return Promise.reject(tooLarge(name(), scope.maxReplyBytes))
      return readWhole({ name: name(), stream: blob.stream(), type: blob.type }, scope)
    }
    // What a promise gives may be data that can also be iterated, such as an SDK's first page.
    isUnfinished = Symbol.asyncIterator in value && (thenables === 0 || 'throw' in value)
    return isUnfinished ? lastYield(id, value as AsyncIterable<unknown>, scope) : value
  } finally {
    if (!isUnfinished) scope.returned()
  }
}

/** Gives the reply, or a promise of it, and tells `scope` as soon as the tool itself has finished. */
export function readReply(id: string, value: unknown, scope: Scope): unknown {
  return read(id, value, scope, 0)
}
