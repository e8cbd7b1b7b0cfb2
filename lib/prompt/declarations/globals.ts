// What a program has besides its tools and TypeScript's `esnext` library, for people who write one in an editor.

const BYTES = 'ArrayBuffer | ArrayBufferView | readonly number[] | { base64: string }'
const CSV_OPTIONS = 'delimiter?: string; skipRows?: number; trim?: boolean; encoding?: string'

export const CSV_DECLARATIONS = `/** An object of strings for each row after the header. */
declare function parseCsv(file: string | ${BYTES}, options?: { ${CSV_OPTIONS}; header?: true }): Record<string, string>[];
declare function parseCsv(file: string | ${BYTES}, options: { ${CSV_OPTIONS}; header: false }): string[][];
declare function toCsv(rows: readonly object[], options?: { delimiter?: string; columns?: string[]; escapeFormulas?: boolean }): string;`

const FILES = `/** Attributes are \`@name\`, and text beside them is \`#text\`. Elements in \`arrays\` are lists even when alone. */
declare function parseXml(file: string | ${BYTES}, options?: { arrays?: string[]; encoding?: string }): any;
declare function parseYaml(file: string | ${BYTES}, options?: { all?: boolean; encoding?: string }): any;
/** The files by path. A string is base64. */
declare function unzip(archive: string | ${BYTES}, options?: { filter?: (path: string) => boolean }): Record<string, Buffer>;
interface JSON { /** A reply that arrived parsed is given back. */ parse(reply: unknown): any }
declare class ReadableStream<T = any> {
  constructor(source?: { start?(controller: { enqueue(chunk: T): void; close(): void }): unknown });
  getReader(): { read(): Promise<{ done: false; value: T } | { done: true; value: undefined }>; releaseLock(): void };
  pipeThrough<U>(transform: { writable: WritableStream; readable: ReadableStream<U> }): ReadableStream<U>;
  pipeTo(destination: WritableStream<T>): Promise<void>;
  [Symbol.asyncIterator](): AsyncIterableIterator<T>;
}
declare class WritableStream<T = any> {
  constructor(sink?: { write?(chunk: T): unknown; close?(): unknown });
  getWriter(): { write(chunk: T): Promise<void>; close(): Promise<void> };
}
declare class TransformStream<I = any, O = any> {
  constructor(transformer?: { transform?(chunk: I, controller: { enqueue(chunk: O): void }): unknown });
  readonly writable: WritableStream<I>;
  readonly readable: ReadableStream<O>;
}
declare class DecompressionStream extends TransformStream<${BYTES}, Uint8Array> { constructor(format: 'gzip' | 'deflate' | 'deflate-raw') }
declare class CompressionStream extends DecompressionStream {}
declare class TextDecoderStream extends TransformStream<Uint8Array, string> { constructor(encoding?: string) }
declare class Blob {
  constructor(parts?: readonly (string | Blob | ${BYTES})[], options?: { type?: string });
  readonly size: number;
  stream(): ReadableStream<Uint8Array>;
  text(): Promise<string>;
  arrayBuffer(): Promise<ArrayBuffer>;
}
declare class Response {
  constructor(body?: string | Blob | ReadableStream | ${BYTES});
  readonly body: ReadableStream<Uint8Array>;
  text(): Promise<string>;
  json(): Promise<any>;
  arrayBuffer(): Promise<ArrayBuffer>;
}`

const FOUND_TOOLS = 'Promise<{ name: string; description: string; signature: string }[]>'
const BUILTINS: Record<string, string> = {
  searchTools: `(query: string, options?: { limit?: number }): ${FOUND_TOOLS}`,
  describeTools: `(names: string | string[]): ${FOUND_TOOLS}`,
  saveValue: '(key: string, value: unknown): Promise<void>',
  loadValue: '(key: string): Promise<any>',
  waitFor: '(name: string, options?: { timeoutMs?: number }): Promise<any>',
  listPrograms: '(): Promise<{ name: string; description: string; inputSchema?: object }[]>',
  runProgram: '(name: string, input?: unknown): Promise<any>',
  listValues: '(): Promise<string[]>',
}

const PLATFORM = `declare const console: Record<
  'log' | 'info' | 'warn' | 'error' | 'debug' | 'trace' | 'dir' | 'table' | 'assert' | 'count' | 'time' | 'timeEnd' | 'group' | 'groupEnd',
  (...values: unknown[]) => void
>;
declare function setTimeout<A extends unknown[]>(callback: (...args: A) => unknown, ms?: number, ...args: A): number;
declare function setTimeout(callback: (value?: any) => unknown, ms?: number): number;
declare function setInterval<A extends unknown[]>(callback: (...args: A) => unknown, ms?: number, ...args: A): number;
declare function setImmediate(callback: (value?: any) => unknown): number;
declare function clearTimeout(timer: number | undefined): void;
declare function clearInterval(timer: number | undefined): void;
declare function clearImmediate(timer: number | undefined): void;
declare function queueMicrotask(callback: () => unknown): void;
declare function atob(base64: string): string;
declare function btoa(bytes: string): string;
declare function structuredClone<T>(value: T): T;
declare const crypto: { randomUUID(): string; getRandomValues<T extends ArrayBufferView>(array: T): T;
  subtle: { digest(algorithm: 'MD5' | 'SHA-1' | 'SHA-256' | 'SHA-384' | 'SHA-512', bytes: ${BYTES}): Promise<ArrayBuffer> } };
declare const performance: { now(): number; readonly timeOrigin: number };
declare class URLSearchParams {
  constructor(init?: string | Record<string, string> | Iterable<readonly [string, string]>);
  readonly size: number;
  get(name: string): string | null;
  getAll(name: string): string[];
  has(name: string, value?: string): boolean;
  set(name: string, value: string): void;
  append(name: string, value: string): void;
  delete(name: string, value?: string): void;
  sort(): void;
  forEach(callback: (value: string, name: string) => void): void;
  keys(): IterableIterator<string>;
  values(): IterableIterator<string>;
  entries(): IterableIterator<[string, string]>;
  [Symbol.iterator](): IterableIterator<[string, string]>;
}
declare class URL {
  constructor(url: string | URL, base?: string | URL);
  static canParse(url: string, base?: string): boolean;
  static parse(url: string, base?: string): URL | null;
  href: string; protocol: string; username: string; password: string; host: string; hostname: string;
  port: string; pathname: string; search: string; hash: string;
  readonly origin: string;
  readonly searchParams: URLSearchParams;
}
declare class TextEncoder { encode(text?: string): Uint8Array }
declare class TextDecoder {
  constructor(encoding?: string, options?: { fatal?: boolean; ignoreBOM?: boolean });
  decode(bytes?: ArrayBuffer | ArrayBufferView, options?: { stream?: boolean }): string;
}
interface Buffer extends Uint8Array { toString(encoding?: string, start?: number, end?: number): string }
declare const Buffer: {
  from(data: string | ArrayBuffer | ArrayLike<number>, encoding?: string): Buffer;
  alloc(size: number): Buffer;
  concat(parts: readonly Uint8Array[]): Buffer;
  byteLength(text: string, encoding?: string): number;
  isBuffer(value: unknown): value is Buffer;
};
declare class DOMException extends Error { constructor(message?: string, name?: string) }
declare class Event { constructor(type: string); readonly type: string }
declare class EventTarget {
  addEventListener(type: string, listener: (event: Event) => unknown, options?: { once?: boolean }): void;
  removeEventListener(type: string, listener: (event: Event) => unknown): void;
  dispatchEvent(event: Event): boolean;
}
declare class AbortSignal extends EventTarget {
  static abort(reason?: unknown): AbortSignal;
  static any(signals: AbortSignal[]): AbortSignal;
  static timeout(ms: number): AbortSignal;
  readonly aborted: boolean;
  readonly reason: any;
  throwIfAborted(): void;
}
declare class AbortController { readonly signal: AbortSignal; abort(reason?: unknown): void }`

export function renderGlobals(builtinNames: readonly string[]): string {
  const builtins = builtinNames.map((name) => `declare function ${name}${BUILTINS[name]};`)
  return [...builtins, CSV_DECLARATIONS, FILES, PLATFORM].join('\n')
}
