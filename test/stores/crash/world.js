// What every host of the crash tests has: a store, and tools whose writes show in a ledger file.
import { appendFileSync, readFileSync } from 'node:fs'
import { createCodeMode } from 'codemode-isolate'
import { PostgresStore } from 'codemode-isolate/postgres'
import { SqliteStore } from 'codemode-isolate/sqlite'

export const WRITES = 200
export const MOST_AT_ONCE = 40

/** Pays 0 to 199, some alone and some together. Gives each number back, or 'unknown'. */
export const PAY_ALL = `
  const pay = (n) => external_pay({ n }).then(({ paid }) => paid, (error) => {
    if (error.name !== 'UnknownOutcomeError') throw error
    return 'unknown'
  })
  const sizes = [1, 1, 1, 5, 1, 1, ${MOST_AT_ONCE}, 1, 2, 1, 1, 1, 9, 1, 1]
  const states = []
  for (let round = 0; states.length < ${WRITES}; round++) {
    const length = Math.min(sizes[round % sizes.length], ${WRITES} - states.length)
    states.push(...(await Promise.all(Array.from({ length }, (_, index) => pay(states.length + index)))))
  }
  return states`

export function openStore(location, options) {
  return new (location.startsWith('postgres:') ? PostgresStore : SqliteStore)(location, options)
}

export const readLedger = (path) => readFileSync(path, 'utf8').split('\n').filter(Boolean).map(Number)

/** The ledger's path is also the conversation. `point` is called before and after each write. */
export function openMode(store, ledger, point = () => {}) {
  const pay = {
    inputSchema: { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] },
    async execute({ n }) {
      await point()
      appendFileSync(ledger, `${n}\n`)
      await point()
      return { paid: n }
    },
  }
  const tools = { pay, payIfApproved: { ...pay, requireApproval: true } }
  return createCodeMode({ tools, store, conversation: () => ledger, timeout: 120_000 })
}
