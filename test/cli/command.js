// Runs the command as a user does: in a process of its own, with no Node flag.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { StreamableHTTPClientTransport as StreamableHTTPClientTransport2 } from '@modelcontextprotocol/client'
import { StdioClientTransport as StdioClientTransport2 } from '@modelcontextprotocol/client/stdio'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { clientOfKind, eventually, runThrough } from '../support/mcp.js'

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url))
const MAIN = pathOf('../../dist/cli/main.js')

export const nodeServer = (script, ...args) => ({
  command: process.execPath,
  args: [pathOf(script), ...args],
})

/** Returns a function that writes a file into a temporary folder and gives its path. */
export function scratch(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'codemode-cli-')))
  t.after(() => rmSync(folder, { recursive: true }))
  function write(name, content) {
    const path = join(folder, name)
    writeFileSync(path, content.constructor === Object ? JSON.stringify(content) : content)
    return path
  }
  return Object.assign(write, { folder })
}

export const referenceServer = (name, ...args) =>
  nodeServer(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, ...args)

/** `onOutput` hears standard output as it comes. */
export function command(args, input = '', { env, onOutput } = {}) {
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [MAIN, ...args],
      { env: { ...process.env, ...env } },
      (_, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    )
    if (onOutput) child.stdout.on('data', onOutput)
    child.stdin.end(input)
  })
}

/** Runs `login`, and lets `browse` open the address that it prints. Adds the query of that address as `asked`. */
export async function loginWithBrowser(args, env, browse = fetch) {
  let output = ''
  let address, browsed
  function onOutput(chunk) {
    address ??= /^(http\S+)\n/m.exec((output += chunk))?.[1]
    if (address) browsed ??= browse(address)
  }
  const ended = await command(['login', ...args], '', { env: { ...env, BROWSER: '' }, onOutput })
  await browsed
  return { ...ended, asked: address && new URL(address).searchParams }
}

/** A client of `mcp --config`. */
export async function gateway(t, config, { kind = 'SDK 1', env, ...answers } = {}) {
  const args = [MAIN, 'mcp', '--config', config]
  // SDK 2 starts a second process to find out the revision, except for a subclass.
  const Transport = kind === 'SDK 1' ? StdioClientTransport : class extends StdioClientTransport2 {}
  const transport = new Transport({ command: process.execPath, args, env, stderr: 'pipe' })
  let stderr = ''
  transport.stderr.on('data', (chunk) => (stderr += chunk))
  const client = clientOfKind(kind, answers)
  t.after(() => client.close())
  await client.connect(transport)
  return { client, run: (code, more) => runThrough(client, code, more), stderr: () => stderr }
}

/** `mcp --http` on a free port. `connect` gives a client of it. */
export async function httpGateway(t, config, env) {
  const args = [MAIN, 'mcp', '--http', '0', '--config', config]
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const ended = once(child, 'close')
  const clients = []
  async function stop() {
    await Promise.all(clients.map((client) => client.close()))
    child.kill()
    await ended
  }
  t.after(stop)
  let stderr = ''
  child.stderr.on('data', (chunk) => (stderr += chunk))
  const url = new URL(await eventually(() => /Serving MCP at (\S+)\n/.exec(stderr)?.[1]))

  async function connect({ kind = 'SDK 1', token, ...answers } = {}) {
    const Transport = kind === 'SDK 1' ? StreamableHTTPClientTransport : StreamableHTTPClientTransport2
    const transport = new Transport(url, {
      requestInit: { headers: token ? { authorization: `Bearer ${token}` } : {} },
    })
    const client = clientOfKind(kind, answers)
    clients.push(client)
    await client.connect(transport)
    return { client, transport, run: (code, more) => runThrough(client, code, more) }
  }
  return { url, connect, stop, stderr: () => stderr }
}

/** An HTTP server on loopback. `handle` gets the request, the response and the body's text. */
export async function listen(t, handle, port = 0) {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined)
    if (body !== undefined) await handle(request, response, body)
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  const stop = () => server.close().closeAllConnections()
  t.after(stop)
  const { port: taken } = server.address()
  return { origin: `http://127.0.0.1:${taken}`, port: taken, stop }
}

/** An entry for raw-server.js over stdio, and what its processes have noted. */
export function rawStdioServer(write, name = 'ledger') {
  const ledger = write(name, '')
  const noted = (field) =>
    readFileSync(ledger, 'utf8')
      .split('\n')
      .slice(0, -1)
      .flatMap((line) => JSON.parse(line)[field] ?? [])
  return { entry: nodeServer('raw-server.js', ledger), pids: () => noted('pid'), writes: () => noted('key') }
}
