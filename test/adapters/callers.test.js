// One suite on the real agents of five frameworks and on both revisions of MCP. It judges by what the tools did.
import assert from 'node:assert/strict'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { needsNode22 } from '../support/code-mode.js'
import { deferred } from '../support/mcp.js'
import { driverOf, openShop } from './pausing/shop.js'

process.env.MASTRA_TELEMETRY_DISABLED = '1'
const root = mkdtempSync(join(tmpdir(), 'callers-'))
const drivers = []
after(async () => {
  for (const driver of drivers) await driver.close?.()
  rmSync(root, { recursive: true, force: true })
})

const CALLERS = [
  ...['mastra', 'langgraph', 'tanstack', 'ai-sdk', 'openai-agents'].map((name) => [name, name, {}]),
  ...['2025-11-25', '2026-07-28'].map((revision) => [`MCP ${revision}`, 'mcp', { revision }]),
]
const RECIPE = { conversation: ({ tenantId, chatId }) => [tenantId, chatId] }
const DEFAULTS = { store: undefined }

const note = (text) => `await external_note({ text: ${text} })`
const refund = (order) => `await external_refund({ order: '${order}' })`
const yesTo = (pending) => Object.fromEntries(pending.map(({ callId }) => [callId, true]))

for (const [name, framework, options] of CALLERS)
  describe(name, needsNode22, () => {
    async function open(config, code) {
      const shop = openShop(mkdtempSync(join(root, 'shop-')), { code }, config)
      const driver = await driverOf(framework, shop, options)
      drivers.push(driver)
      const notes = []
      shop.onNote = ({ text }) => void notes.push(text)
      /** A turn in a chat of the same thread, in which the model makes these calls one after the other. */
      function turn(...calls) {
        shop.save('checkpoints', undefined)
        shop.think = () => calls.splice(0, 1).map(([id, code]) => ({ id, input: { code } }))
        return driver.start()
      }
      const refunds = () => shop.logged().filter((line) => line.startsWith('refund'))
      return { shop, driver, notes, turn, refunds }
    }

    test('two tenants share neither values nor runs nor guards, and a caller without a name runs nothing', async () => {
      const { shop, notes, turn } = await open(RECIPE)
      const code = `${note('(await listValues()).length')}; await saveValue('report', 1); throw new Error('late')`
      const [acme, globex] = ['acme', 'globex'].map((tenantId) => ({ tenantId, chatId: 'first' }))
      for (shop.context of [acme, globex]) await turn(['call_0', code])
      assert.deepEqual(notes, [0, 0])
      for (const context of [acme, globex]) {
        assert.equal(await shop.mode.values.get('report', context), 1)
        assert.equal((await shop.mode.runs.list({}, context)).length, 1)
      }
      shop.context = { chatId: 'first' }
      await turn(['call_0', code]).catch(() => {})
      assert.deepEqual(notes, [0, 0])
    })

    for (const [how, config] of [
      ['with a store', {}],
      ['by default', DEFAULTS],
    ]) {
      test(`${how}, a call that is delivered again while it runs joins its run`, async () => {
        const { shop, driver } = await open(config, `${note(1)}; ${note(2)}; return 'done'`)
        const [begun, notes] = [deferred(), []]
        shop.onNote = ({ text }) => (notes.push(text), begun.resolve(), sleep(150))
        const deliver = await driver.deliverer()
        await Promise.all([deliver(), begun.promise.then(() => deliver())])
        assert.deepEqual([notes, shop.load('shown').result], [[1, 2], 'done'])
      })

      test(`${how}, a call that is delivered again after it has ended gets its outcome`, async () => {
        const { shop, driver } = await open(config, `${note(1)}; return 'done'`)
        const notes = []
        const deliver = await driver.deliverer()
        shop.onNote = ({ text }) => void (notes.push(text), shop.loseReply?.())
        await deliver()
        shop.save('shown', undefined)
        await deliver()
        assert.deepEqual([notes, shop.load('shown').result], [[1], 'done'])
      })

      test(`${how}, a new call that reuses an id runs`, async () => {
        const { notes, turn } = await open(config)
        const call = ['call_0', `${note(1)}; return 1`]
        // These two never pass on an id that the turn has had.
        const count = ['langgraph', 'openai-agents'].includes(framework) ? 1 : 3
        for (let turns = 0; turns < 2; turns++) await turn(...Array(count).fill(call))
        assert.equal(notes.length, 2 * count)
      })

      test(`${how}, a model that forgets retryOf repeats no write`, async () => {
        const { notes, turn } = await open(config)
        await turn(['call_0', `${note(1)}; throw new Error('late')`], ['call_1', `${note(1)}; return 1`])
        assert.deepEqual(notes, [1])
      })
    }

    test('a call that is delivered again while it is paused has the same pause', async () => {
      const { driver, notes, refunds } = await open({}, `${note(1)}; ${refund('a')}`)
      const deliver = await driver.deliverer()
      const pending = await deliver()
      assert.deepEqual(
        pending.map(({ args }) => args),
        [{ order: 'a' }],
      )
      assert.deepEqual(await deliver(true), pending)
      assert.deepEqual([notes, refunds()], [[1], []])
    })

    test('an old approval that is sent again approves nothing new', async () => {
      const { driver, refunds } = await open({}, `${refund('a')}; ${refund('b')}`)
      const yes = yesTo(await driver.start())
      const second = await driver.answer(yes)
      assert.deepEqual(
        second.map(({ args }) => args),
        [{ order: 'b' }],
      )
      assert.deepEqual([await driver.answer(yes), refunds()], [second, ['refund a']])
      assert.deepEqual([await driver.answer(yesTo(second)), refunds()], [[], ['refund a', 'refund b']])
    })
  })
