// The memory and threads of runs that wait for a tool.
import { setTimeout as sleep } from 'node:timers/promises'
import { CONTENDERS } from '../contenders/index.js'
import { usageOf } from '../lib/usage.js'
import { contenderRows, count, figure } from '../report/format.js'
import { atMost } from '../report/goals.js'

const SETTLE_MS = 200
/** Until the last of our runs has gone dormant, and its isolate's memory is back with the system. */
const DORMANT_MS = 6000

/** @type {import('./index.js').Section<Record<string, { runs: number, memoryMb: number, threads: number }>>} */
export const waiting = {
  title: 'Runs that wait for a tool',
  needsProc: true,

  async measure(session) {
    // Memory that earlier workloads have freed would be used again, and not seen.
    await session.closeHosts()
    const contenders = session.contenders.filter((name) => CONTENDERS[name].waitingRuns > 0)
    return session.each(contenders, 'waiting runs', async (contender) => {
      const runs = CONTENDERS[contender].waitingRuns
      const host = await session.host(contender)
      await host.ask('firstRun', 'shop')
      await sleep(SETTLE_MS)
      const before = usageOf(host.pid)
      await host.ask('hold', runs)
      await sleep(CONTENDERS[contender].ours ? DORMANT_MS : SETTLE_MS)
      const during = usageOf(host.pid)
      await host.ask('release')
      await session.closeHosts()
      return {
        runs,
        memoryMb: (during.memoryMb - before.memoryMb) / runs,
        threads: (during.threads - before.threads) / runs,
      }
    })
  },

  tables(data) {
    const rows = contenderRows(data, (one) => [
      count(one.runs),
      `${figure(one.memoryMb * 1024)} KB`,
      one.threads.toFixed(1),
    ])
    return [
      {
        id: 'waiting',
        title: this.title,
        columns: ['Contender', 'At once', 'Memory each', 'Threads each'],
        rows,
      },
    ]
  },

  goals: ({ process }) => [
    process &&
      atMost(
        `Memory of each of ${count(process.runs)} waiting conversations`,
        process.memoryMb * 1024,
        25,
        ' KB',
      ),
  ],
}
