// Runs examples/chat as its user does, in a process of its own.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { eventually } from '../../support/mcp.js'

const MAIN = fileURLToPath(new URL('../../../examples/chat/main.js', import.meta.url))

export async function startChatServer(t, env) {
  const folder = mkdtempSync(join(tmpdir(), 'codemode-chat-'))
  let child
  const server = {
    url: undefined,
    folder,
    /** On the same port as before. */
    async start() {
      const PORT = server.url ? new URL(server.url).port : '0'
      child = spawn(process.execPath, [MAIN], { env: { PORT, CHAT_DATA: folder, ...env } })
      let errors = ''
      child.stderr.on('data', (text) => (errors += text))
      server.url = await new Promise((resolve, reject) => {
        child.stdout.once('data', (text) => resolve(String(text).split(' ')[0]))
        child.once('close', () => reject(new Error(errors)))
      })
    },
    async kill(signal = 'SIGKILL') {
      if (child.kill(signal)) await once(child, 'exit')
    },
    refundedOrders: () =>
      readdirSync(folder)
        .filter((file) => file.endsWith('.refunds.jsonl'))
        .flatMap((file) => readFileSync(join(folder, file), 'utf8').split('\n').filter(Boolean))
        .map((line) => JSON.parse(line).orderId)
        .sort(),
    post: (body, { chat = 'one', type = 'application/json' } = {}) =>
      fetch(`${server.url}/chats/${chat}`, {
        method: 'POST',
        headers: { 'content-type': type },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
    /** Gives the view once the chat is no longer busy, or once `holds` does for it. */
    settled: (holds = ({ isBusy }) => !isBusy) =>
      eventually(async () => {
        const view = await (await fetch(`${server.url}/chats/one`)).json()
        return holds(view) && view
      }),
    async turn(body) {
      await server.post(body)
      return server.settled()
    },
  }
  t.after(async () => {
    await server.kill()
    rmSync(folder, { recursive: true })
  })
  await server.start()
  return server
}
