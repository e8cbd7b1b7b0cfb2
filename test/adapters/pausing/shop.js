// A shop whose tools, model and agent leave all their traces in one directory, so that any process can go on.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { createCodeMode } from 'codemode-isolate'
import { SqliteStore } from 'codemode-isolate/sqlite'

export const ID = 'execute_typescript'
export const CALL_ID = 'call-1'

/** One write, three refunds at once, and then a second pause. */
export const PROGRAM = `
  await external_note({ text: 'begun' })
  const refunds = await Promise.allSettled(['a', 'b', 'c'].map((order) => external_refund({ order })))
  const closed = await external_close({}).catch((error) => error.name)
  return { refunds: refunds.map((refund) => refund.value ?? refund.reason.message), closed }`

export function openShop(directory, input = { code: PROGRAM }, config = {}) {
  const path = (name) => join(directory, name)
  const log = (line) => (appendFileSync(path('log'), `${line}\n`), line)
  const tools = {
    note: { execute: async (args) => (await shop.onNote?.(args), log('note')) },
    refund: { requireApproval: true, execute: ({ order }) => log(`refund ${order}`) },
    close: { requireApproval: true, execute: () => log('close') },
  }
  const store = new Proxy(new SqliteStore(path('runs.db')), {
    get(target, key) {
      if (typeof target[key] !== 'function') return target[key]
      return async (...args) => {
        if (shop.fault === 'StoreError') throw new Error('The store is down')
        return shop.fault === 'BusyError' && key === 'acquire' ? 'busy' : target[key](...args)
      }
    },
  })
  const mode = createCodeMode({ tools, store, ...config })
  const shop = {
    mode,
    /** The error that the store is to cause. */
    fault: undefined,
    /** What the application passes, in its framework's way. */
    context: undefined,
    path,
    logged: () =>
      existsSync(path('log')) ? readFileSync(path('log'), 'utf8').split('\n').filter(Boolean) : [],
    save: (name, value) => writeFileSync(path(name), serialize(value)),
    load: (name) => (existsSync(path(name)) ? deserialize(readFileSync(path(name))) : undefined),
    /** What the model sends to the code tool. An array makes several calls at once. */
    input,
    /** The model's turn: its calls, or none once it has been shown a result. */
    think(result) {
      log('model')
      if (result === undefined)
        return [shop.input].flat().map((input, at) => ({ id: `call-${at + 1}`, input }))
      shop.save('shown', result.startsWith?.('{') ? JSON.parse(result) : result)
      return []
    },
  }
  return shop
}

/**
 * A driver's `start()` and `answer(decisions)` run the real agent, and give the calls for which it then waits. So does
 * the function that `deliverer()` gives, which delivers one and the same call each time.
 */
export async function driverOf(framework, shop, options) {
  return (await import(`./${framework}.js`)).drive(shop, options)
}
