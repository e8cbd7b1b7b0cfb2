// A thread from node:worker_threads or a Web Worker, behind one interface.
import { MIB } from '../../base/limits.js'
import { nodeBuiltin } from '../../base/node-builtin.js'
import type { FromWorker, ToWorker } from '../../realms/quickjs-worker/messages.js'

export interface Thread {
  /** Its stack could not be sized. */
  readonly fixedStack: boolean
  post(message: ToWorker): void
  /** Whether it keeps the process alive. At first it does not. */
  keepAlive(keeps: boolean): void
  terminate(): Promise<unknown>
}

interface WebWorker {
  onmessage: ((event: { data: FromWorker }) => void) | null
  onerror: ((event: { message?: string; preventDefault(): void }) => void) | null
  postMessage(message: ToWorker): void
  terminate(): void
}
declare const Worker: (new (url: string, options: { name: string }) => WebWorker) | undefined

type Listener = (message: FromWorker) => void

const NAME = 'codemode-quickjs'

/** Bytes of the thread's stack for each byte that QuickJS counts, in its most wasteful recursion. */
const THREAD_STACK_RATIO = 32
const SPARE_STACK_MB = 4

const NODE_BOOTSTRAP = `
const { parentPort, workerData } = require('node:worker_threads')
const serve = require('node:vm').runInThisContext(workerData, { filename: '${NAME}' })
parentPort.on('message', serve((message) => parentPort.postMessage(message)))`

function startNodeThread(
  threads: typeof import('node:worker_threads'),
  source: string,
  stackBytes: number,
  listener: Listener,
): Thread {
  const worker = new threads.Worker(NODE_BOOTSTRAP, {
    eval: true,
    name: NAME,
    workerData: source,
    // The host's flags, loaders and NODE_OPTIONS are not meant for this thread, nor are its secrets.
    execArgv: [],
    env: {},
    resourceLimits: { stackSizeMb: (stackBytes * THREAD_STACK_RATIO) / MIB + SPARE_STACK_MB },
  })
  worker.on('message', listener)
  worker.on('error', (error) => listener({ kind: 'broken', cause: error.message }))
  worker.on('exit', (code) => listener({ kind: 'broken', cause: `it exited with code ${code}` }))
  worker.unref()
  return {
    fixedStack: false,
    post: (message) => worker.postMessage(message),
    keepAlive: (keeps) => (keeps ? worker.ref() : worker.unref()),
    terminate: () => worker.terminate(),
  }
}

let scriptUrl: string | undefined

function startWebThread(source: string, listener: Listener): Thread {
  if (typeof Worker === 'undefined')
    throw new Error('this runtime has neither node:worker_threads nor Web Workers')
  const script = [
    'const listen = ',
    source,
    '(postMessage.bind(self)); onmessage = ({ data }) => listen(data)',
  ]
  scriptUrl ??= URL.createObjectURL(new Blob(script, { type: 'text/javascript' }))
  const worker = new Worker(scriptUrl, { name: NAME })
  worker.onmessage = ({ data }) => listener(data)
  worker.onerror = (event) => {
    event.preventDefault()
    const cause =
      event.message ?? 'its script was refused. A Content Security Policy must allow worker-src blob:'
    listener({ kind: 'broken', cause })
  }
  return {
    fixedStack: true,
    post: (message) => worker.postMessage(message),
    keepAlive() {},
    terminate: async () => worker.terminate(),
  }
}

/** The thread's end, for whatever reason, reaches `listener` as a `broken` message. */
export function startThread(source: string, stackBytes: number, listener: Listener): Thread {
  if (!nodeBuiltin) return startWebThread(source, listener)
  return startNodeThread(nodeBuiltin('node:worker_threads'), source, stackBytes, listener)
}
