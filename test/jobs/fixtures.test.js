// What releases have stored of jobs, plans, undo and labels. If one of these fails, mend the product, never the fixture.
import assert from 'node:assert/strict'
import { copyFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { newFolder } from '../stores/support.js'
import { openWorld } from './fixtures/world.js'
import { until } from './support.js'

const names = readdirSync(new URL('fixtures', import.meta.url)).filter((name) => name.endsWith('.db'))
assert.notEqual(names.length, 0)

for (const name of names)
  describe(name, () => {
    async function open(t, chat, config) {
      const path = join(newFolder(), name)
      copyFileSync(new URL(`fixtures/${name}`, import.meta.url), path)
      const world = openWorld(path, config)
      t.after(world.close)
      const [run] = await world.mode.runs.list({}, { chat })
      return { ...world, runId: run?.runId, context: { chat } }
    }

    test('the sleeping job wakes, and has the signal that was sent meanwhile', async (t) => {
      const heard = []
      const { calls } = await open(t, 'job', { onOutcome: (outcome) => void heard.push(outcome) })
      await until(() => heard.length > 0)
      const paid = { amount: 12.5 }
      assert.deepEqual([heard[0].error ?? heard[0].result, calls], [paid, [{ to: 'after', paid }]])
    })

    test('the plan is approved once, with its reference filled in', async (t) => {
      const { mode, calls, runId, context } = await open(t, 'plan', { approval: 'plan' })
      const { pending } = await mode.runs.get(runId, context)
      await mode.resume(runId, Object.fromEntries(pending.map(({ callId }) => [callId, true])), context)
      assert.deepEqual(calls, [{ to: 'planned' }, { to: 'follow-up', id: 'id of planned' }])
    })

    test('the undone write is not undone again', async (t) => {
      const { mode, calls, runId, context } = await open(t, 'undone')
      assert.deepEqual([(await mode.undo(runId, context)).undone.length, calls], [1, []])
    })

    test('the saved value is still untrusted', async (t) => {
      const { mode, calls, context } = await open(t, 'labelled')
      const code = "await external_send({ to: await loadValue('sender') })"
      const { pending } = await mode.tool.execute({ code }, context)
      assert.deepEqual([pending?.[0].args, calls], [{ to: 'eve@stranger.example' }, []])
    })
  })
