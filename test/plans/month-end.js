// 120 chains in a directory, as the shop that the frameworks' drivers take. Run as a script, it approves the plan.
import { appendFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { createCodeMode } from 'codemode-isolate'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { driverOf, openShop } from '../adapters/pausing/shop.js'
import { chainTools, CHAINS, each, invoicesUpTo } from './support.js'

export const INVOICES = invoicesUpTo(120)

export function openMonthEnd(directory) {
  const shop = openShop(directory, { code: CHAINS })
  const tools = chainTools(INVOICES, (line) => appendFileSync(shop.path('log'), `${line}\n`))
  shop.mode = createCodeMode({
    tools,
    store: new SqliteStore(shop.path('plans.db')),
    approval: 'plan',
    timeout: 120_000,
  })
  return shop
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [framework, directory] = process.argv.slice(2)
  const shop = openMonthEnd(directory)
  const driver = await driverOf(framework, shop)
  console.log(JSON.stringify(await driver.answer(each(shop.load('plan'), true))))
}
