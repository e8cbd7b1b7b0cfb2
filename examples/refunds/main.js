// `npm start -- refunds`: 40 refunds outlive two processes and a bug, and each is paid once. Then a plan of
// 80 writes is approved in one step, and undone.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { answer, section } from '../shop/report.js'
import { ORDERS, readLedger } from './shop.js'

if (process.argv.length > 2) {
  console.error('The refunds example takes no arguments: npm start -- refunds')
  process.exit(2)
}

const folder = mkdtempSync(join(tmpdir(), 'codemode-refunds-'))
process.on('exit', () => rmSync(folder, { recursive: true, force: true }))

/**
 * Each act in a process of its own.
 * @param {string} file
 * @param {string[]} acts
 */
function play(file, acts) {
  for (const act of acts) {
    const script = fileURLToPath(new URL(file, import.meta.url))
    // Some versions of Node warn of node:sqlite.
    const args = ['--disable-warning=ExperimentalWarning', script, act, folder]
    const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' })
    if (status !== 0) process.exit(status ?? 1)
  }
}

play('act.js', ['ask', 'approve', 'mend'])

const ledger = readLedger(folder)
const rows = ORDERS.map(({ id }) => {
  const entries = ledger.filter((entry) => entry.orderId === id)
  const refunds = entries.filter((entry) => entry.kind === 'refund')
  const cents = refunds.reduce((sum, entry) => sum + (entry.cents ?? 0), 0)
  return {
    order: id,
    'paid back': (cents / 100).toFixed(2),
    refunds: refunds.length,
    receipts: entries.length - refunds.length,
  }
})
const once = rows.filter((row) => row.refunds === 1 && row.receipts === 1).length
section(
  '4. The ledger',
  `${answer(rows)}\n\n${once} of ${rows.length} orders have exactly one refund and one receipt.`,
)
play('voucher-act.js', ['plan', 'approve', 'undo'])
console.log()
process.exitCode = once === rows.length ? 0 : 1
