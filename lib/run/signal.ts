import { nodeBuiltin } from '../base/node-builtin.js'

const events = nodeBuiltin?.('node:events')

/** Tells a run's tools that it has ended early. Most runs never need the signal, so it is made on first touch. */
export class RunSignal {
  private controller: AbortController | undefined
  private reason: Error | undefined

  get signal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController()
      // All calls of the run share it, which is no leak.
      events?.setMaxListeners(0, this.controller.signal)
      if (this.reason) this.controller.abort(this.reason)
    }
    return this.controller.signal
  }

  abort(reason: Error): void {
    this.reason = reason
    this.controller?.abort(reason)
  }
}
