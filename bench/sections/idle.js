// The CPU that an open engine uses while nothing runs.
import { setTimeout as sleep } from 'node:timers/promises'
import { CONTENDERS } from '../contenders/index.js'
import { threadCpuMs } from '../lib/usage.js'
import { contenderRows, ms } from '../report/format.js'
import { atMost } from '../report/goals.js'

const SETTLE_MS = 1000
const WINDOW_MS = 2000
/** What "no CPU" allows: a thousandth of a core, since Node's own threads may wake up too. */
const MAX_MS_PER_SECOND = 1

/** @type {import('./index.js').Section<Record<string, { cpuMsPerSecond: number }>>} */
export const idle = {
  title: 'CPU time while idle',
  needsProc: true,

  async measure(session) {
    // V8 collects a heap that earlier workloads have grown some seconds after they end.
    await session.closeHosts()
    const pids = await session.each(session.contenders, 'before idling', async (contender) => {
      const host = await session.host(contender)
      await host.ask('turn', { lanes: ['shop', 'shop'], ms: 50 })
      return host.pid
    })
    await sleep(SETTLE_MS)
    const entries = Object.entries(pids).map(async ([contender, pid]) => {
      const before = threadCpuMs(pid)
      await sleep(WINDOW_MS)
      let cpuMs = 0
      for (const [thread, after] of threadCpuMs(pid)) cpuMs += after - (before.get(thread) ?? 0)
      return [contender, { cpuMsPerSecond: (1000 * cpuMs) / WINDOW_MS }]
    })
    return Object.fromEntries(await Promise.all(entries))
  },

  tables(data) {
    const rows = contenderRows(data, ({ cpuMsPerSecond }) => [ms(cpuMsPerSecond)])
    return [{ id: 'idle', title: this.title, columns: ['Contender', 'CPU a second'], rows }]
  },

  goals: (data) =>
    Object.entries(data).map(
      ([name, { cpuMsPerSecond }]) =>
        CONTENDERS[name].ours &&
        atMost(`Idle CPU a second: ${CONTENDERS[name].label}`, cpuMsPerSecond, MAX_MS_PER_SECOND, ' ms'),
    ),
}
