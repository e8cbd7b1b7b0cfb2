// Timers on the engine's clock. The runtime runs one at a time, so that microtasks drain between them.
import type { Kit } from '../kit.js'
import type { Timers } from '../module-types.js'
import { Heap } from '../support/heap.js'

interface Timer {
  id: number
  run(): void
  delay: number
  repeats: boolean
  /** An unreferenced timer fires like any other, but is dropped without a warning. */
  isReferenced: boolean
  turn: Turn | undefined
}

/** One wait of a timer. It is stale once the timer has been cleared or refreshed. */
interface Turn {
  timer: Timer
  dueAt: number
  /** Counted from when the program last woke, so that a pause between two calls cannot change their order. */
  rank: number
  sequence: number
}

export default function timers(kit: Kit): Timers {
  const { port } = kit
  const active = new Map<number, Timer>()
  const queue = new Heap<Turn>((a, b) => a.rank - b.rank || a.sequence - b.sequence)
  let lastId = 0
  let lastSequence = 0
  let wokeAt: number | undefined

  function schedule(timer: Timer): void {
    const now = port.now()
    timer.turn = {
      timer,
      dueAt: now + timer.delay,
      rank: (wokeAt ??= now) + timer.delay,
      sequence: ++lastSequence,
    }
    active.set(timer.id, timer)
    queue.push(timer.turn)
  }

  function clear(handle: unknown): void {
    const timer = active.get(Number(handle))
    if (timer === undefined) return
    timer.turn = undefined
    active.delete(timer.id)
  }

  /** Serves as Node's object and as a browser's number. */
  class Timeout {
    readonly #timer: Timer
    constructor(timer: Timer) {
      this.#timer = timer
    }
    ref(): this {
      this.#timer.isReferenced = true
      return this
    }
    unref(): this {
      this.#timer.isReferenced = false
      return this
    }
    hasRef(): boolean {
      return this.#timer.isReferenced
    }
    refresh(): this {
      schedule(this.#timer)
      return this
    }
    toJSON(): number {
      return this.#timer.id
    }
    [Symbol.toPrimitive](): number {
      return this.#timer.id
    }
  }

  function asCallback(name: string, callback: unknown): (...args: unknown[]) => void {
    if (typeof callback === 'function') return callback as () => void
    throw new TypeError(
      `${name} takes a function first. To wait, use: await new Promise((r) => setTimeout(r, ms))`,
    )
  }

  function start(name: string, callback: unknown, delay: unknown, args: unknown[]): Timeout {
    const run = asCallback(name, callback)
    const repeats = name === 'setInterval'
    const ms = Number(delay)
    const timer: Timer = {
      id: ++lastId,
      run: () => Reflect.apply(run, undefined, args),
      delay: ms >= 1 ? ms : repeats ? 1 : 0,
      repeats,
      isReferenced: true,
      turn: undefined,
    }
    schedule(timer)
    return new Timeout(timer)
  }

  async function runAsMicrotask(callback: () => void): Promise<void> {
    await undefined
    try {
      callback()
    } catch (thrown) {
      kit.fail(thrown)
    }
  }

  function runNext(): number {
    wokeAt = undefined
    let turn = queue.peek()
    for (; turn !== undefined && turn !== turn.timer.turn; turn = queue.peek()) queue.pop()
    if (turn === undefined) return Infinity
    const wait = turn.dueAt - port.now()
    if (wait > 0) return wait
    const { timer } = turn
    if (timer.repeats) schedule(timer)
    else clear(timer.id)
    timer.run()
    return 0
  }

  function warnOfLeftovers(): void {
    let count = 0
    active.forEach((timer) => (count += Number(timer.isReferenced)))
    if (count === 0) return
    kit.warn(
      `${count === 1 ? '1 timer was' : `${count} timers were`} still pending when the program ended, and dropped. ` +
        'Await what must run: await new Promise((r) => setTimeout(r, ms))',
    )
  }

  const setTimeout: Timers['globals']['setTimeout'] = (callback, delay, ...args) =>
    start('setTimeout', callback, delay, args)
  // For `util.promisify(setTimeout)` in a sandbox.
  const promisified = (delay: unknown, value: unknown): Promise<unknown> =>
    new Promise((resolve) => setTimeout(resolve, delay, value))
  Object.assign(setTimeout, { [Symbol.for('nodejs.util.promisify.custom')]: promisified })

  return (kit.timers = {
    get count() {
      return active.size
    },
    runNext,
    warnOfLeftovers,
    globals: {
      setTimeout,
      setInterval: (callback: unknown, delay: unknown, ...args: unknown[]) =>
        start('setInterval', callback, delay, args),
      setImmediate: (callback: unknown, ...args: unknown[]) => start('setImmediate', callback, 0, args),
      clearTimeout: clear,
      clearInterval: clear,
      clearImmediate: clear,
      queueMicrotask: (callback: unknown) => void runAsMicrotask(asCallback('queueMicrotask', callback)),
    },
  })
}
