// A host in a process of its own. It says when it is ready, runs or resumes when told to, and sends the outcome.
import { once } from 'node:events'
import { openMode, openStore, PAY_ALL } from './world.js'

const { location, leaseMs, ledger, runId, decisions = {}, trouble } = JSON.parse(process.argv[2])

let points = 0
/** Just before and just after each write and each commit. */
function point() {
  if (++points !== trouble?.point) return
  // What the parent does comes a moment later, at any instruction, such as one in the middle of a commit.
  process.send('trouble')
  if (trouble.signal) process.kill(process.pid, trouble.signal)
}

const store = openStore(location, { leaseMs })
const commit = store.commit.bind(store)
store.commit = async (request) => {
  point()
  const committed = await commit(request)
  point()
  return committed
}
const mode = openMode(store, ledger, point)

await mode.tool.execute({ code: 'return "warm"' })
process.send('ready')
await once(process, 'message')
const outcome = await (runId ? mode.resume(runId, decisions) : mode.tool.execute({ code: PAY_ALL }))
process.send({ outcome, points }, () => process.disconnect())
