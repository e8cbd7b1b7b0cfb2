// `node act.js ACT FOLDER` plays one act of the story. The acts share nothing but the files in the folder.
import assert from 'node:assert/strict'
import { answer, failure, section } from '../shop/report.js'
import { FIRST, MENDED, MENDED_LINE } from './programs.js'
import { openShop, readLedger } from './shop.js'

const [act, folder] = process.argv.slice(2)
const mode = openShop(folder)

/** @param {'paused' | 'failed'} status */
const latestRunId = async (status) => (await mode.runs.list({ status, limit: 1 }))[0].runId

/**
 * @param {string} title
 * @param {string[]} paragraphs
 */
function tell(title, paragraphs) {
  const ledger = readLedger(folder)
  const refunds = ledger.filter((entry) => entry.kind === 'refund').length
  const tally = `The ledger has ${refunds} refunds and ${ledger.length - refunds} receipts. The process exits.`
  section(`${title} (process ${process.pid})`, [...paragraphs, tally].join('\n\n'))
}

/** @type {Record<string, () => Promise<void>>} */
const ACTS = {
  async ask() {
    const { pending, error } = await mode.tool.execute({ code: FIRST })
    assert.ok(pending, error?.message)
    const shown = pending.slice(0, 3).map(({ tool, args }) => ({ tool, args }))
    tell('1. The model sends a program, and it pauses', [
      FIRST,
      `${pending.length} refunds wait for approval:`,
      `${answer(shown)}\n… and ${pending.length - shown.length} more`,
    ])
  },

  async approve() {
    const runId = await latestRunId('paused')
    const pending = (await mode.runs.get(runId))?.pending ?? []
    const { error } = await mode.resume(
      runId,
      Object.fromEntries(pending.map(({ callId }) => [callId, true])),
    )
    assert.ok(error, 'The first program was meant to fail')
    tell(`2. A manager approves all ${pending.length}, and a bug stops the program half-way`, [
      failure(error),
    ])
  },

  async mend() {
    const retryOf = await latestRunId('failed')
    const { result, replayed, error } = await mode.tool.execute({ code: MENDED, retryOf })
    assert.ok(!error, error?.message)
    tell('3. The model mends one line, and sends the whole program again with retryOf', [
      MENDED_LINE,
      'These calls got their recorded replies, so they did not run again and nobody was asked again:',
      answer(replayed),
      `The program returned ${JSON.stringify(result)}.`,
    ])
  },
}

await ACTS[act]()
