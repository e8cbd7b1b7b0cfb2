// One run of the benchmark: who takes part, their hosts, and what went wrong.
import { activity, progress } from './command.js'
import { Host } from './host.js'

export class Session {
  /** @type {{ contender: string, during: string, message: string }[]} */
  failures = []
  /** @type {Map<string, Host>} */
  #hosts = new Map()

  /**
   * @param {string[]} contenders
   * @param {import('./options.js').Options} options
   */
  constructor(contenders, options) {
    this.contenders = contenders
    this.options = options
  }

  /**
   * Those of `usual` that take part. Contenders that the user has named take part wherever they are `able` to.
   * @param {string[]} usual
   * @param {string[]} able
   */
  among(usual, able) {
    return this.contenders.filter((name) => (this.options.contenders ? able : usual).includes(name))
  }

  /**
   * The contender's warm host.
   * @param {string} contender
   */
  async host(contender) {
    let host = this.#hosts.get(contender)
    if (!host) {
      this.#hosts.set(contender, (host = new Host(contender)))
      await host.ask('open', contender)
    }
    return host
  }

  /**
   * Does the work for one contender after another. One that fails is reported, and left out of the result.
   * @template Result
   * @param {string[]} contenders
   * @param {string} during
   * @param {(contender: string) => Promise<Result>} work
   */
  async each(contenders, during, work) {
    /** @type {Record<string, Result>} */
    const results = {}
    for (const contender of contenders) {
      activity(`  ${during}: ${contender}`)
      try {
        results[contender] = await work(contender)
      } catch (error) {
        const { message } = /** @type {Error} */ (error)
        progress(`  FAILED: ${contender}, ${during}: ${message}`)
        this.failures.push({ contender, during, message })
        await this.closeHosts([contender])
      }
    }
    return results
  }

  /** The next use of each starts a new one. */
  async closeHosts(contenders = [...this.#hosts.keys()]) {
    await Promise.all(contenders.map((contender) => this.#hosts.get(contender)?.close()))
    for (const contender of contenders) this.#hosts.delete(contender)
  }
}
