// The code mode of every host in ../fleet.test.js. What its tools do, and what it hears, is appended to one file.
import { appendFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode } from 'codemode-isolate'
import { openStore } from '../../stores/hosts/open.js'

export const RATE = { calls: 20, perMs: 250 }

export function openMode(where, logPath) {
  const log = (entry) => appendFileSync(logPath, `${JSON.stringify(entry)}\n`)
  async function execute({ job, step }, { chat }) {
    // One clock for all the processes of a machine.
    log({ write: `${job} ${step}`, chat, at: Number(process.hrtime.bigint()) / 1e6 })
    await sleep(40)
    return step
  }
  const store = openStore(where)
  const mode = createCodeMode({
    tools: { pay: { group: 'bank', rate: RATE, execute } },
    store,
    conversation: ({ chat }) => chat,
    jobs: {
      context: (chat) => ({ chat }),
      onOutcome: (outcome) => log({ outcome }),
      onError: (error) => log({ error: error.message }),
    },
  })
  return { mode, store }
}
