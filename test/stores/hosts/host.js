// One of the processes of ../hosts.test.js: `host.js STORE ROLE`.
import { setTimeout as sleep } from 'node:timers/promises'
import { readPacing } from '../../../dist/tools/pacing/index.js'
import { openStore } from './open.js'

const [where, role] = process.argv.slice(2)
const store = openStore(where)
const tool = 'execute_typescript'
const forever = new Promise(() => {})
/** One clock for all the processes of a machine. */
const now = () => Number(process.hrtime.bigint()) / 1e6
const report = (message) => new Promise((resolve) => process.send(message, resolve))
const paced = (id, fields, execute) =>
  readPacing(id, fields, { write: true }).run((starting) => (starting(), execute()), {
    signal: new AbortController().signal,
    timeoutMs: 60_000,
    party: '',
    sharedLimits: store.sharedLimits,
    waitsFor() {},
  })

const TOOLS = {
  steady: { group: 'steady', rate: { calls: 5, perMs: 200 } },
  few: { group: 'few', concurrency: 2 },
  named: { serial: 'named' },
  own: { group: 'any', serial: true },
}

const ROLES = {
  listen: () => (store.listen(tool, ({ key, attempt }) => report([key, attempt])), forever),
  hang: () => (store.listen(tool, ({ key, attempt }) => (report([key, attempt]), forever)), forever),
  hold: () => paced('named', TOOLS.named, () => (report('holding'), forever)),
  async idle() {
    await store.addWakeUp({ tool, conversation: '' }, { key: 'later', atMs: Date.now() + 3_600_000 })
    store.listen(tool, async () => {})
    await sleep(300)
  },
  async call() {
    const calls = Object.entries(TOOLS).flatMap(([id, fields]) =>
      Array.from({ length: 10 }, () =>
        paced(id, fields, async () => {
          const start = now()
          await sleep(30)
          await report({ id, start, end: now() })
        }),
      ),
    )
    await Promise.all(calls)
  },
}

process.on('disconnect', () => (process.exitCode = 0))
await ROLES[role]()
process.disconnect()
