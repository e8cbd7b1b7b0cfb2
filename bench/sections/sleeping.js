// What jobs that sleep in a store cost the host, and whether many of them slow down waking one.
import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { startPostgres } from '../../scripts/lib/postgres.js'
import { ensureSystemTools } from '../../scripts/lib/system-tools.js'
import { SLEEPING_JOBS } from '../durable/sizes.js'
import { count, ms } from '../report/format.js'
import { atMost } from '../report/goals.js'

/** @typedef {import('../durable/sleeping.js').Measured} Measured */

const script = fileURLToPath(new URL('../durable/sleeping.js', import.meta.url))
const [few, many] = [count(SLEEPING_JOBS.few), count(SLEEPING_JOBS.many)]
/** What "no memory" allows each job, since a heap never stands quite still. */
const MAX_HEAP_BYTES = 20

/** @type {import('./index.js').Section<Record<string, Measured>>} */
export const sleeping = {
  title: 'Sleeping jobs',

  async measure(session) {
    await session.closeHosts()
    ensureSystemTools('postgresql')
    const folder = mkdtempSync(join(tmpdir(), 'codemode-sleeping-'))
    const server = await startPostgres({ settings: { fsync: 'on', synchronous_commit: 'on' } })
    try {
      return await session.each(['SQLite', 'PostgreSQL'], 'sleeping jobs', async (name) => {
        const places =
          name === 'SQLite'
            ? [join(folder, 'few.db'), join(folder, 'many.db')]
            : [server.url, await server.newDatabase()]
        const args = ['--expose-gc', script, String(session.options.rounds), ...places]
        return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout)
      })
    } finally {
      await server.stop()
      rmSync(folder, { recursive: true })
    }
  },

  tables(stores) {
    return [
      {
        id: 'sleeping',
        title: `${this.title}, in the store alone`,
        columns: [
          'Store',
          `Sleep and wake, among ${few}`,
          `Among ${many}`,
          `List 100, among ${few}`,
          `Among ${many}`,
          'Heap each',
        ],
        rows: Object.entries(stores).map(([name, measured]) => [
          name,
          ...[measured.wake.few, measured.wake.many, measured.list.few, measured.list.many].map((time) =>
            ms(time),
          ),
          `${count(measured.heapOfEach)} B`,
        ]),
      },
    ]
  },

  goals: (stores) =>
    Object.entries(stores).flatMap(([name, measured]) => [
      atMost(`Heap of each of ${many} sleeping jobs, on ${name}`, measured.heapOfEach, MAX_HEAP_BYTES, ' B'),
      atMost(
        `Waking one of ${many} jobs, against one of ${few}, on ${name}`,
        measured.wake.many / measured.wake.few,
        2,
        '×',
      ),
    ]),
}
