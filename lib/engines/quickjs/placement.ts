// Gives each run a worker of its own, so that a busy or killed program affects no other.
import type { EngineOptions } from '../../realms/quickjs-worker/messages.js'
import type { Placement } from '../scheduler/engine.js'
import { WorkerHandle } from './worker-handle.js'

/** Short runs are served sooner by the first workers than by many that compete to boot. */
const MAX_BOOTING = 3

export function workerPlacement(options: EngineOptions): Placement<WorkerHandle> {
  return {
    name: 'quickjs',
    idleMs: 5_000,
    lastIdleMs: 60_000,
    // The oldest, so that the rest can be ended after a burst.
    choose: (workers) => workers.find(({ state, load }) => state === 'open' && load === 0),
    missing(workers, refused) {
      const booting = workers.filter(({ state }) => state === 'booting').length
      const unwinding = workers.filter(({ isUnwinding }) => isUnwinding).length
      const count = Math.min(refused.length - unwinding, MAX_BOOTING) - booting
      return refused.slice(0, Math.max(0, count)).map(({ region }) => region)
    },
    create: (report) => new WorkerHandle(options, report),
  }
}
