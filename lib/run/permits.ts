import type { CoreRun } from '../core/core.js'
import type { CodeInput } from './caller.js'

/** Tells the ledger what the code tool's input allows of what would otherwise stop the run. */
export function givePermits(core: CoreRun, { skip, repeat }: CodeInput): void {
  for (const name of skip ?? []) core.permit(false, name)
  for (const name of repeat ?? []) core.permit(true, name)
}
