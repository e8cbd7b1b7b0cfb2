// `node voucher-act.js ACT FOLDER` plays one act of the second story: a plan, its approval, and its undo.
import assert from 'node:assert/strict'
import { answer, section } from '../shop/report.js'
import { AMENDS, openVouchers, readVoucherBook } from './vouchers.js'

const [act, folder] = process.argv.slice(2)
const mode = openVouchers(folder)

/** @param {'paused' | 'succeeded'} status */
const latestRunId = async (status) => (await mode.runs.list({ status, limit: 1 }))[0].runId

/**
 * @param {string} title
 * @param {string[]} paragraphs
 */
function tell(title, paragraphs) {
  const counts = Object.entries(readVoucherBook(folder)).map(([what, count]) => `${count} ${what}`)
  section(
    `${title} (process ${process.pid})`,
    [...paragraphs, `Vouchers: ${counts.join(', ')}.`].join('\n\n'),
  )
}

/** @type {Record<string, () => Promise<void>>} */
const ACTS = {
  async plan() {
    const { pending, error } = await mode.tool.execute({ code: AMENDS })
    assert.ok(pending, error?.message)
    const shown = pending.slice(0, 4).map(({ tool, args }) => ({ tool, args }))
    tell("5. With approval: 'plan', a program shows all its writes before it makes one", [
      AMENDS,
      `The plan has ${pending.length} writes. A code that does not exist yet shows as a reference:`,
      `${answer(shown)}\n… and ${pending.length - shown.length} more`,
    ])
  },

  async approve() {
    const runId = await latestRunId('paused')
    const pending = (await mode.runs.get(runId))?.pending ?? []
    const { result, error } = await mode.resume(
      runId,
      Object.fromEntries(pending.map(({ callId }) => [callId, true])),
    )
    assert.ok(!error, error?.message)
    tell('6. A manager approves the plan, once', [`The program returned ${JSON.stringify(result)}.`])
  },

  async undo() {
    const { undone, failed, standing } = await mode.undo(await latestRunId('succeeded'))
    const shown = undone.slice(0, 2).map(({ tool, args }) => ({ tool, args }))
    tell('7. It was the wrong amount, so the run is undone, last write first', [
      `${undone.length} writes are undone, ${failed.length} undos failed, and ${standing.length} writes stand:`,
      `${answer(shown)}\n… and ${undone.length - shown.length} more`,
    ])
  },
}

await ACTS[act]()
