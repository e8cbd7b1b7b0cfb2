// What the scheduler asks of a transport. Calls go only downwards, from the scheduler to a placement or an engine.
// An engine knows neither of them: it reports what has happened, and the scheduler acts on it.
import type { Region } from '../../base/region.js'
import type { Run } from '../../run/run.js'

/** A run that wants an engine. */
export interface Demand {
  readonly run: Run
  /** Where it began. Each engine that replays it must format dates and numbers alike. */
  readonly region: Region
  /** It may have brought an engine down, so it gets one to itself. */
  readonly isSuspect: boolean
}

/** What speaks against a run that has lost its engine. */
export type Evidence = 'none' | 'was awake' | 'memory'

export type News =
  /** A guest has spoken or left, so there may be room for another. */
  | { kind: 'progress' }
  | { kind: 'booted' }
  /** The run has not ended. `cause` is for its error, if it cannot go on elsewhere. */
  | { kind: 'lost'; run: Run; evidence: Evidence; cause: string }
  /** The engine has ended. `bootFailure` says why, if it never got as far as a run and we did not end it. */
  | { kind: 'gone'; bootFailure?: string }

export type Report = (news: News) => void

export const PROGRESS: News = { kind: 'progress' }

/** The traits of a transport that has a scheduler. Most tools answer before their run would go dormant. */
export const SCHEDULED = { movesRuns: true, dormantAfterMs: 2_000 } as const

/** How often the scheduler looks at its engines while they have runs. */
export const TICK_MS = 50

/** A helper process, a QuickJS worker, or the threads of this process. */
export interface Engine {
  /** One that retires takes no more runs, and ends after its last. */
  readonly state: 'booting' | 'open' | 'retiring' | 'ending'
  /** Its runs, and the guests of released runs that are still unwinding. */
  readonly load: number
  readonly memoryBytes: number
  /** It is building isolates, and one more run would take the last that is ready, or the last core. */
  readonly isShortOfSpares?: boolean
  /** Opens a gate for the run, and attaches to it. */
  start(demand: Demand): void
  /** The run has ended or gone dormant, and its guest has been told to stop. It hears no more from here. */
  release(run: Run): void
  /** The memory that the run's end would free. */
  weigh(run: Run): number
  /** Resolves when it is gone. */
  end(): Promise<void>
  /** At each tick. */
  inspect?(): void
  /** The runs whose guests want a core at this moment, if it can tell. */
  awakeRuns?(): Run[]
  /** Keeps the run's guest off the cores for so long from now. */
  hold?(run: Run, ms: number): void
}

/** A transport's rules for which run goes to which of its engines, and for how many it has. */
export interface Placement<Kind extends Engine = Engine> {
  /** For metrics. */
  readonly name: string
  /** An engine that has had no run for so long is ended. */
  readonly idleMs: number
  /** The same, for the last one. */
  readonly lastIdleMs: number
  /** An engine that can take the run now. `isBesideFlood`: the load is mostly another party's. */
  choose(engines: readonly Kind[], demand: Demand, isBesideFlood: boolean): Kind | undefined
  /** The regions of the engines that should be started, given the runs that found none. */
  missing(engines: readonly Kind[], refused: readonly Demand[]): Region[]
  /** Without a region, for the host's own. Throws, with the cause, when the system refuses outright. */
  create(report: Report, region?: Region): Kind
}
