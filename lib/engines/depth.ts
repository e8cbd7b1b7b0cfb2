import { Stop } from '../core/frames.js'
import type { Run } from '../run/run.js'

const MAX_DEPTH = 16

const depthOf = (run: Run | undefined): number => (run?.ended === false ? 1 + depthOf(run.parent) : 0)

/** Ends the run if too many wait above it, each for the tool that has started the next. */
export function limitDepth(run: Run): void {
  if (depthOf(run.parent) >= MAX_DEPTH)
    run.stop(Stop.LIMIT, `tools that run code mode are nested more than ${MAX_DEPTH} deep`)
}
