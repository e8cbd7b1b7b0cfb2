// Timers. The run decides when each fires, as an event among the replies.
import { FrameType } from '../../../core/frames.js'
import type { Kit } from '../kit.js'
import type { Timers } from '../module-types.js'

interface Timer {
  id: number
  run(): void
  delay: number
  repeats: boolean
  /** An unreferenced timer fires like any other, but is dropped without a warning. */
  isReferenced: boolean
  /** Changes when the timer is cleared or set again, which makes its earlier waits stale. */
  version: number
}

interface Wait {
  timer: Timer
  version: number
}

/** `CM_MAX_DELAY_MS`. */
const MAX_DELAY_MS = 2 ** 40
const MAX_FRAME_LENGTH = 16_384
const { ceil, min } = Math

export default function timers(kit: Kit): Timers {
  const { port } = kit
  const active = new Map<number, Timer>()
  /** By the number that the run gives them, which is their place in the order of announcement. */
  const announced = new Map<number, Wait>()
  let unannounced: Wait[] = []
  let lastId = 0
  let lastAnnounced = 0

  function schedule(timer: Timer): void {
    active.set(timer.id, timer)
    unannounced[unannounced.length] = { timer, version: ++timer.version }
    port.wake?.()
  }

  function clear(handle: unknown): void {
    const timer = active.get(Number(handle))
    if (timer === undefined) return
    timer.version++
    active.delete(timer.id)
    // So that a loop which sets and clears timers gathers nothing.
    if (unannounced[unannounced.length - 1]?.timer === timer) unannounced.length--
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
      delay: ms >= 1 ? min(ceil(ms), MAX_DELAY_MS) : repeats ? 1 : 0,
      repeats,
      isReferenced: true,
      version: 0,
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

  function announce(): boolean {
    const waits = unannounced
    if (waits.length === 0) return false
    unannounced = []
    let delays = ''
    for (let index = 0; index < waits.length; index++) {
      const wait = waits[index] as Wait
      if (wait.version === wait.timer.version) {
        announced.set(++lastAnnounced, wait)
        delays += `${wait.timer.delay},`
      }
      if (delays.length < MAX_FRAME_LENGTH && index < waits.length - 1) continue
      port.send(FrameType.GUEST_TIMERS, 0, 0, delays)
      delays = ''
    }
    return true
  }

  function fire(id: number): void {
    const wait = announced.get(id)
    announced.delete(id)
    if (wait === undefined || wait.version !== wait.timer.version) return
    const { timer } = wait
    if (timer.repeats) schedule(timer)
    else clear(timer.id)
    timer.run()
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
    announce,
    fire,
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
