// `npm start -- chat`: a support chat whose refunds wait for approval, even across a restart. See README.md.
import { mkdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { createGateway } from 'ai'
import { PostgresStore } from 'codemode-isolate/postgres'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { createAgent } from './agent.js'
import { Chats } from './chats.js'
import { scriptedModel } from './scripted-model.js'
import { createChatServer } from './server.js'

const { PORT = '3000', CHAT_DATA = '.cache/chat', DATABASE_URL } = process.env
const { MODEL, MODEL_TIMEOUT_MS = '30000', AI_GATEWAY_URL } = process.env
/** A run whose server was killed goes on after this long. The default is 20 s. */
const leaseMs = 5000

if (!/^\d+$/.test(PORT) || Number(PORT) > 65535) {
  console.error(`PORT must be a number from 0 to 65535, got "${PORT}"`)
  process.exit(2)
}
if (!/^[1-9]\d{0,8}$/.test(MODEL_TIMEOUT_MS)) {
  console.error(`MODEL_TIMEOUT_MS must be a number of milliseconds, got "${MODEL_TIMEOUT_MS}"`)
  process.exit(2)
}
const folder = resolve(CHAT_DATA)
mkdirSync(folder, { recursive: true, mode: 0o700 })

const store = DATABASE_URL
  ? new PostgresStore(DATABASE_URL, { leaseMs })
  : new SqliteStore(join(folder, 'runs.db'), { leaseMs })
const model = MODEL ? createGateway({ baseURL: AI_GATEWAY_URL })(MODEL) : scriptedModel
const setUp = `${MODEL || 'Scripted model'} · ${DATABASE_URL ? 'PostgreSQL' : 'SQLite'}`

const chats = new Chats(folder)
const agent = createAgent({ model, modelTimeoutMs: Number(MODEL_TIMEOUT_MS), store, chats })
const server = createChatServer({ chats, agent, setUp })
server.on('error', ({ message }) => {
  console.error(`The server cannot listen: ${message}. Set PORT to another.`)
  process.exit(1)
})
// Nobody has to log in, so only this machine may connect.
server.listen(Number(PORT), '127.0.0.1', () => {
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  console.log(`http://127.0.0.1:${port}  (${setUp}, data in ${folder})`)
})

async function stop() {
  // Ctrl+C arrives twice under `npm start`.
  if (!server.listening) return
  server.close().closeAllConnections()
  await agent.stop()
  await store.close()
  process.exit(0)
}
process.on('SIGTERM', stop).on('SIGINT', stop)
