// A thousand conversations arrive at once, and each makes two calls that take a second.
import { usageOf } from '../lib/usage.js'
import { contenderRows, count, ms } from '../report/format.js'
import { atMost, fasterBy } from '../report/goals.js'

const CONVERSATIONS = 1000
const WATCH_MS = 100

/** @typedef {{ succeeded: number, elapsedMs: number, cpuMs: number, peakMb: number }} Burst */

/** @type {import('./index.js').Section<Record<string, Burst>>} */
export const conversations = {
  title: `${count(CONVERSATIONS)} conversations at once, with two calls of 1 s each`,
  needsProc: true,

  async measure(session) {
    await session.closeHosts()
    const usual = ['isolate', 'process', 'isolated-vm']
    const contenders = session.among(usual, [...usual, 'quickjs', 'quickjs-emscripten'])
    return session.each(contenders, 'conversations', async (contender) => {
      const host = await session.host(contender)
      await host.ask('firstRun', 'shop')
      const cpuBefore = await host.cpuMs()
      let peakMb = 0
      const watch = setInterval(() => (peakMb = Math.max(peakMb, usageOf(host.pid).memoryMb)), WATCH_MS)
      const burst = await host.ask('burst', CONVERSATIONS).finally(() => clearInterval(watch))
      const cpuMs = (await host.cpuMs()) - cpuBefore
      await session.closeHosts()
      return { ...burst, cpuMs, peakMb }
    })
  },

  tables: (data) => [
    {
      id: 'conversations',
      title: conversations.title,
      columns: ['Contender', 'Succeeded', 'Until the last', 'CPU', 'Peak memory'],
      rows: contenderRows(data, (one) => [
        count(one.succeeded),
        ms(one.elapsedMs),
        ms(one.cpuMs),
        `${count(one.peakMb)} MB`,
      ]),
    },
  ],

  goals: ({ process, 'isolated-vm': base }) => [
    process && atMost('Conversations that fail', CONVERSATIONS - process.succeeded, 0, ''),
    process &&
      base &&
      fasterBy(`${count(CONVERSATIONS)} conversations`, base.elapsedMs / process.elapsedMs, 1.4),
    process && base && atMost('Their memory, against isolated-vm', process.peakMb / base.peakMb, 1.5, '×'),
  ],
}
