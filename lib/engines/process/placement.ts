// Which run goes to which helper, and when another is started.
import { messageOf } from '../../base/objects.js'
import { isSameRegion, type Region } from '../../base/region.js'
import type { Addon } from '../../core/addon.js'
import { coreCount } from '../scheduler/cores.js'
import type { Demand, Placement, Report } from '../scheduler/engine.js'
import { Helper } from './helper.js'

export interface PoolSize {
  maxProcesses: number
  runsPerProcess: number
  maxRuns: number
  /** Of all helpers together, and of one run. */
  budgetBytes: number
  memoryBytes: number
}

const CORES = coreCount()
/** From this many runs in each helper, another is worth its memory, and the warming up of its own parser. */
const SPREAD_LOAD = 32
/** On top of `maxProcesses`: for suspects, and for runs that began in another region. */
const MAX_SPECIAL_HELPERS = 16

export class HelperPlacement implements Placement<Helper> {
  readonly name = 'process'
  readonly idleMs = 10_000
  readonly lastIdleMs = Infinity

  constructor(
    private readonly addon: Addon,
    private readonly size: PoolSize,
  ) {}

  /**
   * The first helper is filled first, so that the rest can be ended after a burst. A flood's neighbours stay in it,
   * as its parser is warm.
   */
  choose(helpers: readonly Helper[], demand: Demand, isBesideFlood: boolean): Helper | undefined {
    const crowding = ({ load }: Helper): number => (isBesideFlood ? 0 : Math.max(load, SPREAD_LOAD))
    let best: Helper | undefined
    for (const helper of helpers) {
      const fits = helper.state === 'open' && this.hasRoom(helper, helper.load, demand)
      if (fits && (!best || crowding(helper) < crowding(best))) best = helper
    }
    return best
  }

  missing(helpers: readonly Helper[], refused: readonly Demand[]): Region[] {
    const usable = helpers.filter(({ state }) => state === 'booting' || state === 'open')
    if (refused.length === 0) return this.toSpread(usable)
    // As they will be in a moment, once they have started and their stopped guests are gone.
    const planned = usable.map(({ region, isReserved, seats }) => ({ region, isReserved, runs: seats.size }))
    for (const demand of refused) {
      const { run, region, isSuspect } = demand
      let helper = planned.find((each) => this.hasRoom(each, each.runs, demand))
      // A nested run must not wait for the runs that wait for it.
      if (!helper && planned.length >= this.size.maxProcesses + MAX_SPECIAL_HELPERS && !run.parent) continue
      if (!helper) planned.push((helper = { region, isReserved: false, runs: 0 }))
      helper.isReserved = isSuspect
      helper.runs++
    }
    // Starting more at once than there are cores would only delay the first.
    const mayBoot = Math.max(0, CORES - usable.filter(({ state }) => state === 'booting').length)
    return planned.slice(usable.length, usable.length + mayBoot).map(({ region }) => region)
  }

  create(report: Report, region?: Region): Helper {
    try {
      return new Helper(this.addon, this.size.memoryBytes, report, region)
    } catch (thrown) {
      throw new Error(`the helper process could not be started: ${messageOf(thrown)}`, { cause: thrown })
    }
  }

  private hasRoom(helper: Pick<Helper, 'region' | 'isReserved'>, load: number, demand: Demand): boolean {
    const room = helper.isReserved || demand.isSuspect ? 1 : this.size.runsPerProcess
    return load < room && isSameRegion(helper.region, demand.region)
  }

  private toSpread(usable: readonly Helper[]): Region[] {
    const crowded = usable.length < this.size.maxProcesses && usable.find(({ load }) => load > SPREAD_LOAD)
    if (!crowded) return []
    const hasSpare = usable.some(
      ({ load, region, isReserved }) =>
        load <= SPREAD_LOAD && !(isReserved && load > 0) && isSameRegion(region, crowded.region),
    )
    return hasSpare ? [] : [crowded.region]
  }
}
