// Many requests at once, while servers are killed and sessions forgotten. STORM_SEEDS=20 tries more orders of events.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { CLIENT_KINDS } from '../support/mcp.js'
import { isRunning } from '../support/processes.js'
import { httpGateway, listen, rawStdioServer, scratch } from './command.js'
import { rawHttpServer } from './raw-server.js'

const REQUESTS = 100
const STRIKES = 12

for (let seed = 1; seed <= Number(process.env.STORM_SEEDS ?? 1); seed++) {
  test(`every request is answered, no write is doubled and no child is left (seed ${seed})`, async (t) => {
    let state = seed * 7919
    const random = (below) => (state = (state * 48271) % 2147483647) % below
    const write = scratch(t)
    const [pipe, web] = [rawStdioServer(write), rawHttpServer()]
    const mcpServers = {
      pipe: pipe.entry,
      web: { url: (await listen(t, web.handle)).origin, parallel: true },
    }
    const served = await httpGateway(t, write('config.json', { mcpServers, codeMode: { timeout: 50_000 } }))
    const clients = await Promise.all(CLIENT_KINDS.map((kind) => served.connect({ kind })))
    const written = () => [...pipe.writes(), ...web.writes]

    const strikes = [
      () =>
        pipe
          .pids()
          .filter(isRunning)
          .forEach((pid) => process.kill(pid, 'SIGKILL')),
      () => web.sessions.clear(),
      () => (web.open.forEach((response) => response.destroy()), (web.streams = !web.streams)),
    ]
    // By the count of writes, so that they fall among the calls however slow the machine is.
    const moments = Array.from({ length: STRIKES }, () => 1 + random(1.5 * REQUESTS)).sort((a, b) => a - b)
    let isOver = false
    const storm = (async () => {
      for (const [count, moment] of moments.entries()) {
        while (!isOver && written().length < moment) await sleep(5)
        if (!isOver) strikes[count % strikes.length]()
      }
    })()

    const outcomes = await Promise.all(
      Array.from({ length: REQUESTS }, async (_, n) => {
        const { run } = clients[n % clients.length]
        const put = (server) => `await external_${server}_put({ key: '${server}${n}', ms: ${random(15)} })`
        const code = `await external_web_get(); ${put('web')}; ${put('pipe')}; return external_pipe_get()`
        const outcome = await run(code)
        // As a model would: once more, from where it failed.
        return outcome.success ? [outcome] : [outcome, await run(code, { retryOf: outcome.runId })]
      }),
    )
    isOver = true
    await storm

    const keys = written()
    assert.deepEqual(
      keys.filter((key, at) => keys.indexOf(key) !== at),
      [],
    )
    assert.ok(outcomes.some((tries) => tries.length > 1) && pipe.pids().length > 1, 'no fault was felt')
    for (const [n, tries] of outcomes.entries()) {
      const last = tries.at(-1)
      for (const { error } of tries) assert.notEqual(error?.name, 'TimeoutError')
      if (last.success) assert.ok(keys.includes(`web${n}`) && keys.includes(`pipe${n}`))
      for (const { args, state } of last.writes ?? [])
        if (state !== 'unknown') assert.equal(keys.includes(args.key), state === 'done')
    }
    const unsent = outcomes.flat().filter(({ error }) => /pipe_put was not called/.test(error?.message))
    assert.ok(unsent.length <= STRIKES, `${unsent.length} calls did not wait for their server to come back`)
    t.diagnostic(
      `${outcomes.filter((tries) => tries.at(-1).success).length} succeeded, ${outcomes.filter((tries) => tries.length > 1).length} were retried, ${pipe.pids().length} starts`,
    )
    await served.stop()
    assert.deepEqual(pipe.pids().filter(isRunning), [])
  })
}
