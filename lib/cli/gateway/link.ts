// A transport on which every request ends: with its reply, or at once with the reason why none will come.
import { AsyncResource } from 'node:async_hooks'
import type { JSONRPCMessage, Transport, TransportSendOptions } from '@modelcontextprotocol/client'
import type { Fields } from '../../base/objects.js'
import { detailOf, NoReply, NotSent } from '../../sources/mcp/failure.js'
import { ChildTransport } from './child-transport.js'
import { messagesIn } from './messages.js'

interface Pending {
  method: string
  /** In the async context of the request, so that the questions in a reply are traced to their call. */
  deliver(message: JSONRPCMessage): void
  end(failure?: Error): void
  /** Frees its HTTP connection, which a server that hangs would hold for ever. */
  abandon(): void
}

/** The SDK watches these itself. */
const UNTRACKED = ['server/discover', 'subscriptions/listen']

export class ServerLink implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: JSONRPCMessage) => void
  readonly inner: Transport
  /** Why it has closed. */
  private cause?: string
  private lastError?: string
  private isClosed = false
  /** By id as text, since some servers answer a number with a string. */
  private readonly pending = new Map<string, Pending>()

  constructor(open: (link: ServerLink) => Transport) {
    this.inner = open(this)
    // By these two the SDK knows a stdio server, whose silence at the probe for its revision means an older one.
    if (this.inner instanceof ChildTransport) Object.assign(this, { pid: null, stderr: null })
    this.inner.onmessage = (message: JSONRPCMessage) => this.receive(message)
    this.inner.onclose = () => this.closed()
    this.inner.onerror = (error) => {
      this.lastError = detailOf(error)
      // On the older HTTP transport all replies come on this one stream, and the session ends with it.
      if (error.message.startsWith('SSE error'))
        void this.close(`the connection was lost (${this.lastError})`)
    }
  }

  get sessionId(): string | undefined {
    return this.inner.sessionId
  }

  get hasPerRequestStream(): boolean | undefined {
    return this.inner.hasPerRequestStream
  }

  get ending(): string | undefined {
    return (this.inner instanceof ChildTransport ? this.inner.ending : undefined) ?? this.cause
  }

  /** Continues "the server", once it has closed. */
  get stopped(): string {
    return `has stopped: ${this.ending ?? 'the connection closed'}`
  }

  setProtocolVersion(version: string): void {
    this.inner.setProtocolVersion?.(version)
  }

  start(): Promise<void> {
    return this.inner.start()
  }

  close(cause?: string): Promise<void> {
    this.cause ??= cause
    return this.inner.close()
  }

  /** For a request, it settles only with the reply. The SDK fails a request whose sending rejects. */
  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (this.isClosed) return Promise.reject(new NotSent(this.stopped))
    const { id, method, params } = message as { id?: number; method?: string; params?: Fields }
    if (method === 'notifications/cancelled') this.pending.get(String(params?.requestId))?.abandon()
    if (id === undefined || method === undefined || UNTRACKED.includes(method))
      return this.inner.send(message, options)
    return new Promise((resolve, reject) => {
      const end = (failure?: Error): void => {
        this.pending.delete(String(id))
        if (failure) reject(failure)
        else resolve()
      }
      const deliver = AsyncResource.bind((reply: JSONRPCMessage) => this.onmessage?.(reply))
      const abandoned = new AbortController()
      const abandon = (): void => {
        end()
        abandoned.abort()
      }
      this.pending.set(String(id), { method, deliver, end, abandon })
      options?.requestSignal?.addEventListener('abort', abandon, { once: true })
      this.lastError = undefined
      const onRequestStreamEnd = (): void =>
        this.lose(
          id,
          `lost the connection during the call (${this.lastError ?? 'its stream ended without a reply'})`,
        )
      this.inner.send(message, { ...options, requestSignal: abandoned.signal, onRequestStreamEnd }).catch(end)
    })
  }

  /** The messages in a text from the server, in a form that the SDK takes. */
  readonly read = (text: string): JSONRPCMessage[] => {
    return messagesIn(text, (id) => this.pending.get(String(id))?.method).flatMap((message) => {
      // A server that could not parse a request does not know its id.
      if (message.error && message.id === undefined && this.pending.size === 1)
        message.id = Number([...this.pending.keys()][0])
      if (message.method ?? message.result ?? message.error) return [message as JSONRPCMessage]
      this.lose(message.id, 'sent a reply that is not valid JSON-RPC')
      return []
    })
  }

  /** Does nothing once the request has been answered. */
  lose(id: unknown, problem: string): void {
    this.pending.get(String(id))?.end(new NoReply(problem))
  }

  private receive(message: JSONRPCMessage): void {
    const pending = 'method' in message ? undefined : this.pending.get(String(message.id))
    if (!pending) return this.onmessage?.(message)
    pending.end()
    pending.deliver(message)
  }

  private closed(): void {
    if (this.isClosed) return
    this.isClosed = true
    for (const id of [...this.pending.keys()])
      this.lose(id, `stopped during the call (${this.ending ?? 'the connection closed'})`)
    // After those have been heard: the SDK's own word for them names no cause.
    setImmediate(() => this.onclose?.())
  }
}
