// Runs with a store, beside DBOS on the same PostgreSQL server, whose commits wait for the disk.
import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { query, startPostgres } from '../../scripts/lib/postgres.js'
import { ensureSystemTools } from '../../scripts/lib/system-tools.js'
import { PAUSED_RUNS, RESUMED_CALLS, WRITES } from '../durable/sizes.js'
import { installPeer } from '../peers/install.js'
import { count, ms, times } from '../report/format.js'
import { atMost } from '../report/goals.js'

const script = fileURLToPath(new URL('../durable/measure.js', import.meta.url))
/** What "no memory" allows each paused run, since a heap and an allocator never stand quite still. */
const MAX_HEAP_BYTES = 100
const MAX_RESIDENT_BYTES = 1000

/** @type {(goal: string, time: { ours: number, dbos: number }, target: number) => import('../report/goals.js').Goal} */
const besideDbos = (goal, { ours, dbos }, target) => ({
  goal: `${goal}, against DBOS`,
  target: `at least ${target}× as fast`,
  measured: times(dbos / ours),
  met: dbos / ours >= target,
})

/** @type {(what: string, time: number, baseline: string, baselineTime: number) => string[]} */
const row = (what, time, baseline, baselineTime) => [what, ms(time), baseline, ms(baselineTime)]

/** @type {import('./index.js').Section<import('../durable/measure.js').Measured & { dbos: string, postgres: string }>} */
export const durable = {
  title: 'Durable runs',
  needsProc: true,

  async measure(session) {
    await session.closeHosts()
    ensureSystemTools('postgresql')
    const dbos = installPeer('@dbos-inc/dbos-sdk')
    const server = await startPostgres({ settings: { fsync: 'on', synchronous_commit: 'on' } })
    try {
      const [{ server_version: version }] = await query(server.url, 'SHOW server_version')
      // Each has a process and a database of its own.
      const measured = await session.each(
        ['writes', 'reads', 'resume', 'paused'],
        'durable runs',
        async (name) => {
          const args = [
            '--expose-gc',
            script,
            name,
            await server.newDatabase(),
            String(session.options.rounds),
          ]
          return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout)
        },
      )
      return { ...measured, dbos, postgres: version.split(' ')[0] }
    } finally {
      await server.stop()
    }
  },

  tables({ writes, reads, resume, paused, dbos, postgres }) {
    const rows = [
      writes &&
        row(`${WRITES} writes in sequence`, writes.sequence.ours, `DBOS ${dbos}`, writes.sequence.dbos),
      writes && row(`${WRITES} writes at once`, writes.together.ours, `DBOS ${dbos}`, writes.together.dbos),
      reads && row('A run of 10 reads', reads.withStore, 'The same without a store', reads.without),
      resume &&
        row(
          `Resuming after ${count(10 * RESUMED_CALLS)} writes`,
          resume.many,
          `After ${RESUMED_CALLS}`,
          resume.few,
        ),
    ]
    return [
      {
        id: 'durable',
        title: `${this.title}, on the default transport and PostgreSQL ${postgres}`,
        columns: ['Work', 'Median', 'Beside', 'Its median'],
        rows: rows.filter((cells) => !!cells),
      },
      {
        id: 'paused',
        title: 'What paused runs hold in the host',
        columns: ['Runs', 'Threads', 'Heap each', 'Resident memory each'],
        rows: paused
          ? [
              [
                count(PAUSED_RUNS),
                count(paused.threads),
                `${count(paused.heapBytes)} B`,
                `${count(paused.residentBytes)} B`,
              ],
            ]
          : [],
      },
    ]
  },

  goals: ({ writes, reads, resume, paused }) => [
    writes && besideDbos(`${WRITES} durable writes in sequence`, writes.sequence, 1),
    writes && besideDbos(`${WRITES} durable writes at once`, writes.together, 5),
    reads && atMost('A read-only run with a store, against none', reads.withStore / reads.without, 1.1, '×'),
    resume && atMost('Resuming after 10× the calls', resume.many / resume.few, 12, '×'),
    paused && atMost(`Threads of ${count(PAUSED_RUNS)} paused runs`, paused.threads, 0, ''),
    paused && atMost('Heap of each paused run', paused.heapBytes, MAX_HEAP_BYTES, ' B'),
    paused && atMost('Resident memory of each paused run', paused.residentBytes, MAX_RESIDENT_BYTES, ' B'),
  ],
}
