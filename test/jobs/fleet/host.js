// One host of ../fleet.test.js: `host.js STORE LOG`. It starts the jobs that it is sent, and drains on SIGTERM.
import { openMode } from './mode.js'

const { mode } = openMode(process.argv[2], process.argv[3])

process.on('message', async (jobs) => {
  const runIds = []
  for (const { code, chat } of jobs) runIds.push((await mode.start({ code }, { chat })).runId)
  process.send(runIds)
})
process.on('SIGTERM', () => mode.drain().then(() => process.exit(0)))
process.on('disconnect', () => process.exit(1))
process.send('ready')
