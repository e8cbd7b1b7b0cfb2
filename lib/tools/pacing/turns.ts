// Orders the calls that wait for a limit, so that parties take turns. Calls are dealt into rounds, in which each party
// has one. A party that comes later joins the round after the current one, however many calls the others have waiting.
import type { Party } from './types.js'

export interface Turn {
  /** Higher goes first. A repeated call keeps it. */
  readonly priority: number
  /** The call has been let through. */
  started(): void
  /** The call will not wait again. */
  readonly ended: () => void
}

export class Turns {
  private currentRound = 0
  /** Only those with open calls. */
  private readonly parties = new Map<Party, { lastRound: number; openCalls: number }>()

  take(party: Party): Turn {
    const share = this.parties.get(party) ?? { lastRound: 0, openCalls: 0 }
    this.parties.set(party, share)
    const round = (share.lastRound = Math.max(share.lastRound, this.currentRound) + 1)
    share.openCalls++
    return {
      priority: -round,
      started: () => void (this.currentRound = Math.max(this.currentRound, round)),
      ended: () => void (--share.openCalls === 0 && this.parties.delete(party)),
    }
  }
}
