// A host that undoes a run and is killed at its `point`th step: node undo-host.js FOLDER RUN POINT
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { createCodeMode } from 'codemode-isolate'
import { SqliteStore } from 'codemode-isolate/sqlite'

const LEASE_MS = 300

/** `step` is called around each commit and each undo. The file `undone` is what the outside world has seen. */
export function hostIn(folder, step = () => {}) {
  const store = new SqliteStore(join(folder, 'runs.db'), { leaseMs: LEASE_MS })
  const commit = store.commit.bind(store)
  store.commit = async (change) => {
    step()
    return commit(change).finally(step)
  }
  const undo = ({ order }) => (appendFileSync(join(folder, 'undone'), `${order}\n`), step())
  return { store, mode: createCodeMode({ tools: { pay: { execute: () => 'paid', undo } }, store }) }
}

if (process.argv[1]?.endsWith('undo-host.js') && process.argv.length === 5) {
  const [folder, runId, point] = process.argv.slice(2)
  let steps = 0
  const { mode } = hostIn(folder, () => ++steps === Number(point) && process.kill(process.pid, 'SIGKILL'))
  await mode.undo(runId)
}
