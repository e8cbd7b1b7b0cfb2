// Worker threads for work on a program's text. Parsers and compilers take exponential time on some short inputs,
// so the work has to be stoppable and a stuck job must not hold up the ones behind it.
import { Worker } from 'node:worker_threads'

export interface ThreadTerms {
  /**
   * A script that posts one message when it is ready, and then one for each that it gets. Text and not a file,
   * so that bundlers and test runners have nothing to resolve or transform.
   */
  source: string
  workerData: unknown
  /** Past this, the queue no longer waits for the thread. */
  stuckAfterMs: number
  /** Past this, a job is rejected. */
  maxJobMs?: number
  maxThreads: number
  maxHeapMb: number
}

interface Job {
  input: unknown
  signal: AbortSignal
  resolve(answer: never): void
  reject(error: unknown): void
}

interface Thread {
  worker: Worker
  state: 'starting' | 'idle' | 'busy' | 'stuck'
  job?: Job
  timer?: NodeJS.Timeout
}

/** Nothing here keeps the process alive. */
export class ThreadPool<Input, Answer> {
  private readonly threads = new Set<Thread>()
  private readonly waiting = new Set<Job>()

  constructor(private readonly terms: ThreadTerms) {}

  /** Rejects when `signal` fires or the thread fails. */
  run(input: Input, signal: AbortSignal): Promise<Answer> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted()
      const job: Job = { input, signal, resolve, reject }
      signal.addEventListener('abort', () => this.cancel(job), { once: true })
      this.waiting.add(job)
      this.schedule()
    })
  }

  /** Starts a thread before there is a job for it. */
  warmUp(): void {
    if (this.threads.size === 0) this.startThreads(1)
  }

  private cancel(job: Job): void {
    this.waiting.delete(job)
    job.reject(job.signal.reason)
    // A thread that is merely busy is about to finish, and is worth keeping.
    for (const thread of this.threads) if (thread.job === job && thread.state === 'stuck') this.retire(thread)
    this.schedule()
  }

  private schedule(): void {
    const { threads, waiting } = this
    let spare = false
    for (const thread of threads) {
      if (thread.state !== 'idle') continue
      const [job] = waiting
      if (job) this.assign(thread, job)
      else if (spare) this.retire(thread)
      else spare = true
    }
    if (![...threads].every((thread) => thread.state === 'stuck')) return
    // Doubling, so that a run behind many stuck ones waits for few rounds.
    this.startThreads(Math.min(waiting.size, Math.max(1, threads.size), this.terms.maxThreads - threads.size))
  }

  private assign(thread: Thread, job: Job): void {
    const { stuckAfterMs, maxJobMs } = this.terms
    this.waiting.delete(job)
    thread.state = 'busy'
    thread.job = job
    thread.timer = setTimeout(() => {
      thread.state = 'stuck'
      if (job.signal.aborted) this.retire(thread)
      else if (maxJobMs) {
        const giveUp = (): void => this.fail(thread, new Error(`it took more than ${maxJobMs} ms`))
        thread.timer = setTimeout(giveUp, maxJobMs - stuckAfterMs).unref()
      }
      this.schedule()
    }, stuckAfterMs).unref()
    thread.worker.postMessage(job.input)
  }

  private startThreads(count: number): void {
    try {
      for (let started = 0; started < count; started++) this.startThread()
    } catch (error) {
      this.failWaiting(error)
    }
  }

  private startThread(): void {
    const { source, workerData, maxHeapMb } = this.terms
    // The host's flags and NODE_OPTIONS (loaders, --input-type, --inspect) are not meant for this thread.
    const worker = new Worker(source, {
      eval: true,
      workerData,
      execArgv: [],
      env: {},
      resourceLimits: { maxOldGenerationSizeMb: maxHeapMb },
    })
    const thread: Thread = { worker, state: 'starting' }
    this.threads.add(thread)
    worker.on('message', (answer) => {
      clearTimeout(thread.timer)
      thread.job?.resolve(answer as never)
      thread.job = undefined
      thread.state = 'idle'
      this.schedule()
    })
    worker.on('error', (error) => this.fail(thread, error))
    worker.unref()
  }

  private fail(thread: Thread, error: unknown): void {
    // Its replacement would fail to start in the same way.
    if (thread.state === 'starting') this.failWaiting(error)
    thread.job?.reject(error)
    this.retire(thread)
    this.schedule()
  }

  private failWaiting(error: unknown): void {
    for (const job of this.waiting) job.reject(error)
    this.waiting.clear()
  }

  private retire(thread: Thread): void {
    clearTimeout(thread.timer)
    this.threads.delete(thread)
    void thread.worker.terminate()
  }
}
