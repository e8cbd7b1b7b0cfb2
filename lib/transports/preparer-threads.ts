// Prepares programs on worker threads, for transports whose engine cannot. Parsers take exponential time on
// some short inputs, so the work has to be stoppable and a stuck job must not hold up the ones behind it.
import { Worker } from 'node:worker_threads'
import { preparer } from '../embedded/preparer.js'
import type { PreparedProgram } from '../realms/prepare/contract.js'

/** A usual program takes about a millisecond. Past this, the queue no longer waits for the thread. */
const STUCK_AFTER_MS = 50
/** Reached only when this many programs are stuck at once, each until its own deadline. */
const MAX_THREADS = 64
const MAX_HEAP_MB = 512

// Source text and not a file, so that bundlers and test runners have nothing to resolve or transform.
const THREAD_SOURCE = `
  const { parentPort, workerData } = require('node:worker_threads')
  const prepare = require('node:vm').runInThisContext(workerData)
  parentPort.on('message', (source) => parentPort.postMessage(prepare(source, 'node')))
  prepare('const warm: number = 0')
  parentPort.postMessage('ready')`

interface Job {
  source: string
  signal: AbortSignal
  resolve(program: PreparedProgram): void
  reject(error: unknown): void
}

interface Thread {
  worker: Worker
  state: 'starting' | 'idle' | 'busy' | 'stuck'
  job?: Job
  stuckTimer?: NodeJS.Timeout
}

const threads = new Set<Thread>()
const waiting = new Set<Job>()

/** Rejects when `signal` fires or the thread fails. Nothing here keeps the process alive. */
export function prepareOffThread(source: string, signal: AbortSignal): Promise<PreparedProgram> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    const job: Job = { source, signal, resolve, reject }
    signal.addEventListener('abort', () => cancel(job), { once: true })
    waiting.add(job)
    schedule()
  })
}

function cancel(job: Job): void {
  waiting.delete(job)
  job.reject(job.signal.reason)
  // A thread that is merely busy is about to finish, and is worth keeping.
  for (const thread of threads) if (thread.job === job && thread.state === 'stuck') retire(thread)
  schedule()
}

function schedule(): void {
  let spare = false
  for (const thread of threads) {
    if (thread.state !== 'idle') continue
    const [job] = waiting
    if (job) assign(thread, job)
    else if (spare) retire(thread)
    else spare = true
  }
  if (![...threads].every((thread) => thread.state === 'stuck')) return
  // Doubling, so that a run behind many stuck ones waits for few rounds.
  const wanted = Math.min(waiting.size, Math.max(1, threads.size), MAX_THREADS - threads.size)
  try {
    for (let count = 0; count < wanted; count++) startThread()
  } catch (error) {
    failWaiting(error)
  }
}

function assign(thread: Thread, job: Job): void {
  waiting.delete(job)
  thread.state = 'busy'
  thread.job = job
  thread.stuckTimer = setTimeout(() => {
    thread.state = 'stuck'
    if (job.signal.aborted) retire(thread)
    schedule()
  }, STUCK_AFTER_MS).unref()
  thread.worker.postMessage(job.source)
}

function startThread(): void {
  // The host's flags and NODE_OPTIONS (loaders, --input-type, --inspect) are not meant for this thread.
  const worker = new Worker(THREAD_SOURCE, {
    eval: true,
    workerData: preparer,
    execArgv: [],
    env: {},
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  })
  const thread: Thread = { worker, state: 'starting' }
  threads.add(thread)
  worker.on('message', (program: PreparedProgram) => {
    clearTimeout(thread.stuckTimer)
    thread.job?.resolve(program)
    thread.job = undefined
    thread.state = 'idle'
    schedule()
  })
  worker.on('error', (error) => {
    // Its replacement would fail to start in the same way.
    if (thread.state === 'starting') failWaiting(error)
    thread.job?.reject(error)
    retire(thread)
    schedule()
  })
  worker.unref()
}

function failWaiting(error: unknown): void {
  for (const job of waiting) job.reject(error)
  waiting.clear()
}

function retire(thread: Thread): void {
  clearTimeout(thread.stuckTimer)
  threads.delete(thread)
  void thread.worker.terminate()
}
