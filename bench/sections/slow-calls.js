// Whether a run's CPU time grows with the number of its waits, and not with their square.
import { setTimeout as sleep } from 'node:timers/promises'
import { activity } from '../lib/command.js'
import { childCpuMs } from '../lib/usage.js'
import { count, ms } from '../report/format.js'
import { atMost } from '../report/goals.js'

const SIZES = [100, 1000]
const CALL_MS = 20

/** @type {import('./index.js').Section<{ calls: number, cpuMs: number }[]>} */
export const slowCalls = {
  title: `A run of slow calls, each of ${CALL_MS} ms`,
  needsProc: true,

  async measure(session) {
    if (!session.contenders.includes('process')) return []
    await session.closeHosts()
    const { createCodeMode, ProcessCodeModeTransport } = await import('codemode-isolate')
    const transport = new ProcessCodeModeTransport()
    const tools = { look: { readOnly: true, execute: () => sleep(CALL_MS, 1) } }
    const { tool } = createCodeMode({ tools, timeout: 120_000 }, transport)
    const cpuMs = () => {
      const { user, system } = process.cpuUsage()
      return (user + system) / 1000 + childCpuMs(process.pid)
    }
    const data = []
    for (const calls of [SIZES[0], ...SIZES]) {
      activity(`  ${calls} slow calls`)
      const before = cpuMs()
      const code = `let sum = 0; for (let i = 0; i < ${calls}; i++) sum += await external_look(); return sum`
      const { result, error } = await tool.execute({ code })
      if (result !== calls) throw new Error(`wrong answer: ${JSON.stringify(error ?? result)}`)
      data.push({ calls, cpuMs: cpuMs() - before })
    }
    await transport.close()
    // The first was to warm up.
    return data.slice(1)
  },

  tables: (data) => [
    {
      id: 'slow-calls',
      title: slowCalls.title,
      columns: ['Calls', 'CPU of host and helper'],
      rows: data.map(({ calls, cpuMs }) => [count(calls), ms(cpuMs)]),
    },
  ],

  goals: ([few, many]) => [
    few &&
      atMost(`CPU of ${count(many.calls)} slow calls, against ${few.calls}`, many.cpuMs / few.cpuMs, 12, '×'),
  ],
}
