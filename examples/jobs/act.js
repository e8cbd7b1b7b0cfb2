// One process of the story: `act.js ACT FOLDER`. All that the two share is the SQLite file in the folder.
import { join } from 'node:path'
import { createCodeMode } from 'codemode-isolate'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { z } from 'zod'
import { section } from '../shop/report.js'

const [act, folder] = process.argv.slice(2)

const INVOICES = [
  { id: 'A-17', customer: 'ada@example.com' },
  { id: 'B-42', customer: 'ben@example.com' },
  { id: 'C-08', customer: 'cleo@example.com' },
]

/** What a model might write for "Remind everyone, and chase those who have not paid five days later". */
const PROGRAM = `const DAY = 1000
const invoices = await external_listUnpaid()
for (const { id, customer } of invoices) await external_mail({ to: customer, subject: \`Reminder: \${id}\` })

await new Promise((r) => setTimeout(r, 3 * DAY))

return Promise.all(invoices.map(async ({ id, customer }) => {
  const payment = await waitFor(\`paid \${id}\`, { timeoutMs: 2 * DAY }).catch(() => null)
  if (payment) return \`\${id} paid \${payment.amount}\`
  await external_mail({ to: customer, subject: \`Overdue: \${id}\` })
  return \`\${id} chased\`
}))`

const { promise: heard, resolve: hear } = deferred()
const mode = createCodeMode({
  tools: {
    listUnpaid: { execute: () => INVOICES },
    mail: {
      inputSchema: z.object({ to: z.string(), subject: z.string() }),
      /** @param {{ to: string, subject: string }} mail */
      execute: ({ to, subject }) => console.log(`  Mail to ${to}: ${subject}`),
    },
  },
  store: new SqliteStore(join(folder, 'runs.db')),
  conversation: () => 'accounts',
  // The caller waits for two seconds. What takes longer goes on as a job.
  timeout: 2000,
  jobs: { onOutcome: hear },
})

function deferred() {
  /** @type {(outcome: import('codemode-isolate').CodeModeOutcome) => void} */
  let resolve = () => {}
  /** @type {Promise<import('codemode-isolate').CodeModeOutcome>} */
  const promise = new Promise((settle) => (resolve = settle))
  return { promise, resolve }
}

async function remind() {
  section('1. The model writes one program. A second stands for a day', `${PROGRAM}\n`)
  const { error, runId } = await mode.tool.execute({ code: PROGRAM })
  if (error?.name !== 'Running' || !runId) throw new Error(`The program did not go on: ${error?.message}`)
  while ((await mode.runs.get(runId))?.status === 'running')
    await new Promise((resolve) => setTimeout(resolve, 20))
  section(`2. The model is answered, and process ${process.pid} exits`, `${error.name}: ${error.message}`)
}

async function chase() {
  const [{ runId, status }] = await mode.runs.list()
  await mode.runs.signal(runId, 'paid B-42', { amount: '120.00' })
  section(
    `3. Process ${process.pid} finds the run ${status}`,
    "A payment's signal arrives for B-42. The run wakes when its time is up.\n",
  )
  // Nothing else keeps this process alive.
  const alive = setInterval(() => {}, 1000)
  const { result, error } = await heard
  clearInterval(alive)
  if (error) throw new Error(error.message)
  section('4. onOutcome tells the agent', /** @type {string[]} */ (result).join('\n'))
}

await (act === 'remind' ? remind() : chase())
await mode.drain()
