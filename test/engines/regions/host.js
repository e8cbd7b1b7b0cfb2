// One host of the test beside this file, as a process of its own, since Node settles its locale as it starts.
// It pauses a program at the given calls in turn, or resumes the runs that it is given, and prints what happened.
import { setTimeout as sleep } from 'node:timers/promises'
import { E2BCodeModeTransport, E2BSandbox } from 'codemode-isolate/e2b'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { durable } from '../../durable/support.js'
import { API_KEY, startE2BStandIn } from '../../support/e2b-stand-in.js'
import { openTransport } from '../../support/transports.js'

const { name, path, code, pauses, paused } = JSON.parse(process.argv[2])
const standIn = name === 'e2b' && (await startE2BStandIn())
const on = standIn
  ? { transport: new E2BCodeModeTransport(), config: { sandbox: new E2BSandbox({ apiKey: API_KEY }) } }
  : openTransport(name)
const store = new SqliteStore(path)
const execute = ({ n, ms, fails }) => sleep(ms).then(() => (fails ? Promise.reject(new Error(`no ${n}`)) : n))

const results = []
for (const at of pauses) {
  const tool = { requireApproval: ({ n }) => n === at, execute }
  const tools = { look: { ...tool, readOnly: true }, write: tool, note: tool }
  const { run, resume, did } = durable(tools, { store, conversation: () => `chat ${at}` }, on)
  results.push({ outcome: await (paused ? resume(paused[results.length]) : run(code)), did })
}
console.log(JSON.stringify(results))
await Promise.all([on.transport.close(), store.close(), standIn && standIn.close()])
