// From what a tool's function gives (a value, a promise, a generator or a stream) to its reply.
import { isThenable, namedError } from '../base/objects.js'
import { bytesOf, classNameOf, isStream, isTypedArray, tagOf } from '../values/kinds.js'
import { serialize } from '../values/serialize.js'
import type { CallScope } from './host-tool.js'

type Scope = Pick<CallScope, 'context' | 'maxReplyBytes' | 'warn' | 'returned'>
type Step = { done?: boolean; value?: unknown }
interface Source {
  next(): PromiseLike<Step>
  stop(): unknown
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

/** Bytes and text become one string, and anything else an array. `name` is what messages call the stream. */
async function readWhole(name: string, stream: AsyncIterable<unknown>, scope: Scope): Promise<unknown> {
  const { readableObjectMode: hasItems = false } = stream as { readableObjectMode?: boolean }
  const decoder = new TextDecoder('utf-8', { fatal: true })
  function decode(bytes?: Uint8Array): string {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined })
    } catch {
      throw new TypeError(
        `${name} is not UTF-8 text. A tool must return other bytes as a Buffer or as base64`,
      )
    }
  }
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
    room -= isText ? (bytes ?? (chunk as string)).length || 1 : (json?.length ?? 0) + 1
    if (room < 0)
      throw namedError(
        'LimitError',
        `${name} has more than limits.maxToolResultBytes (${scope.maxReplyBytes})`,
      )
    items.push(isText ? (bytes ? decode(bytes) : chunk) : JSON.parse(json ?? 'null'))
  })
  return (isText ?? !hasItems) ? items.join('') + decode() : items
}

async function readBody(name: string, response: Response, scope: Scope): Promise<unknown> {
  const { body, ok, status, headers } = response
  const text = body ? ((await readWhole(name, body, scope)) as string) : ''
  if (!ok) throw Object.assign(new Error(`${name} has status ${status}`), { status, body: text })
  return text && /[/+]json\b/i.test(headers.get('content-type') ?? '') ? JSON.parse(text) : text
}

/** It has followed every thenable already. */
function isPlainPromise(value: unknown): value is Promise<unknown> {
  return value instanceof Promise && value.constructor === Promise && value.then === Promise.prototype.then
}

function read(id: string, value: unknown, scope: Scope, thenables: number): unknown {
  let isRunning = false
  try {
    if ((isRunning = isThenable(value))) {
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
    if (isStream(value)) return readWhole(name(), value, scope)
    if (tag === 'Response') return readBody(name(), value as Response, scope)
    if (tag === 'Blob' || tag === 'File') return readWhole(name(), (value as Blob).stream(), scope)
    // What a promise gives may be data that can also be iterated, such as an SDK's first page.
    isRunning = Symbol.asyncIterator in value && (thenables === 0 || 'throw' in value)
    return isRunning ? lastYield(id, value as AsyncIterable<unknown>, scope) : value
  } finally {
    if (!isRunning) scope.returned()
  }
}

/** Gives the reply, or a promise of it, and tells `scope` as soon as the tool itself has finished. */
export function readReply(id: string, value: unknown, scope: Scope): unknown {
  return read(id, value, scope, 0)
}
