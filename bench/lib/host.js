// Each contender lives in a process of its own, so that its garbage, threads, memory and CPU time are its own.
import { fork } from 'node:child_process'
import { childCpuMs } from './usage.js'

/** @typedef {import('./host-process.js').Steps} Steps */

const STEP_PATIENCE_MS = 120_000
const EXIT_PATIENCE_MS = 10_000

export class Host {
  #stderr = ''
  #child
  /** @type {Promise<{ error: string }>} */
  #exited

  /** @param {string} contender */
  constructor(contender) {
    this.#child = fork(new URL('./host-process.js', import.meta.url), {
      // The process transport is what a plain `node` gets.
      execArgv: contender === 'process' ? [] : process.execArgv,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    this.#child.stderr?.on('data', (chunk) => (this.#stderr = `${this.#stderr}${chunk}`.slice(0, 1000)))
    this.#exited = new Promise((resolve) => {
      this.#child.once('exit', (code, signal) => {
        resolve({ error: `its host ended (${signal ?? code}) ${this.#stderr}`.trim() })
      })
    })
  }

  get pid() {
    return Number(this.#child.pid)
  }

  /**
   * @template {keyof Steps} Step
   * @param {Step} step
   * @param {Parameters<Steps[Step]>[0]} [input]
   * @returns {Promise<Awaited<ReturnType<Steps[Step]>>>}
   */
  async ask(step, input) {
    const answer = new Promise((resolve) => this.#child.once('message', resolve))
    this.#child.send({ step, input }, () => {})
    const reply = await this.#killUnless(Promise.race([answer, this.#exited]), STEP_PATIENCE_MS)
    if ('error' in reply) throw new Error(reply.error)
    return reply.value
  }

  /** The CPU time so far of all its threads and of the processes that it has started, ended ones included. */
  async cpuMs() {
    return (await this.ask('cpuMs')) + childCpuMs(this.pid)
  }

  async close() {
    if (this.#child.connected) this.#child.disconnect()
    await this.#killUnless(this.#exited, EXIT_PATIENCE_MS)
  }

  /**
   * @param {Promise<any>} promise
   * @param {number} withinMs
   */
  #killUnless(promise, withinMs) {
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), withinMs)
    return promise.finally(() => clearTimeout(timer))
  }
}
