// Prepares programs on worker threads, for transports whose engine cannot.
import { ThreadPool } from '../base/thread-pool.js'
import type { PreparedProgram } from '../realms/prepare/contract.js'

let preparers: ThreadPool<string, PreparedProgram> | undefined

const poolOf = (preparer: string): ThreadPool<string, PreparedProgram> =>
  new ThreadPool({
    source: `
    const { parentPort, workerData } = require('node:worker_threads')
    const prepare = require('node:vm').runInThisContext(workerData)
    parentPort.on('message', (source) => parentPort.postMessage(prepare(source, 'node')))
    prepare('const warm: number = 0')
    parentPort.postMessage('ready')`,
    workerData: preparer,
    // A usual program takes about a millisecond.
    stuckAfterMs: 50,
    // Reached only when this many programs are stuck at once, each until its own deadline.
    maxThreads: 64,
    maxHeapMb: 512,
  })

/** Rejects when `signal` fires or the thread fails. */
export async function prepareOffThread(source: string, signal: AbortSignal): Promise<PreparedProgram> {
  const { preparer } = await import('../embedded/preparer.js')
  return (preparers ??= poolOf(preparer)).run(source, signal)
}
