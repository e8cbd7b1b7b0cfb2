// Pattern matching for a core on the host's thread, where a slow pattern must be cut short.
import { nodeBuiltin } from '../base/node-builtin.js'
import { Match, type PatternMatcher } from './core.js'
import { matchPattern } from './patterns.js'

/** For the slow matches of one value together. */
const BUDGET_MS = 60
/** A faster match is not charged, so that a long list of good values passes. */
const SLOW_MS = 1
/** Backtracking steps that take well under a millisecond. */
const HARMLESS_STEPS = 100_000

/** An upper bound on backtracking, or Infinity when the pattern repeats a group or refers back. */
function worstSteps(pattern: string, length: number): number {
  if (/\\[1-9k]/.test(pattern)) return Infinity
  const skeleton = pattern.replace(/\\[^]|\[(?:\\[^]|[^\]\\])*\]/g, 'x')
  if (/\)[*+{]/.test(skeleton)) return Infinity
  const repeats = skeleton.match(/[*+]|\{\d*,/g)?.length ?? 0
  const choices = skeleton.match(/[|?]/g)?.length ?? 0
  return (length + 1) ** (repeats + 1) * 2 ** choices
}

let matchWithin: ((timeout: number, match: () => number) => number) | undefined

function timedMatcher(vm: typeof import('node:vm')): NonNullable<typeof matchWithin> {
  const context = vm.createContext({ match: undefined })
  const script = new vm.Script('match()')
  return (timeout, match) => {
    context.match = match
    try {
      return script.runInContext(context, { timeout }) as number
    } catch {
      return Match.STOPPED
    } finally {
      context.match = undefined
    }
  }
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

export class BoundedPatterns {
  private spentMs = 0

  /** Call before each value. */
  renew(): void {
    this.spentMs = 0
  }

  readonly match: PatternMatcher = (pattern, subject) => {
    const vm = nodeBuiltin?.('node:vm')
    if (!vm || subject === undefined || worstSteps(pattern, subject.length) < HARMLESS_STEPS) {
      return matchPattern(pattern, subject)
    }
    matchWithin ??= timedMatcher(vm)
    while (this.spentMs < BUDGET_MS) {
      const [wall, cpu] = [performance.now(), cpuMs()]
      const verdict = matchWithin(Math.ceil(BUDGET_MS - this.spentMs), () => matchPattern(pattern, subject))
      // On a busy machine the time may have gone to someone else; then the match gets another try.
      const tookMs = Math.min(performance.now() - wall, cpuMs() - cpu)
      if (tookMs > SLOW_MS || verdict === Match.STOPPED) this.spentMs += Math.max(tookMs, SLOW_MS)
      if (verdict !== Match.STOPPED) return verdict
    }
    return Match.STOPPED
  }
}
