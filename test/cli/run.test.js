import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { test } from 'node:test'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { serverOf, text } from '../support/mcp.js'
import { isRunning } from '../support/processes.js'
import { command, nodeServer, scratch } from './command.js'

/** Speaks Streamable HTTP at /mcp and the older transport at /sse, and never answers at /hang. */
async function httpServer(t) {
  const whoami = { name: 'whoami', call: (_, { requestInfo }) => text(requestInfo.headers.authorization) }
  let sse
  const server = createServer(async (request, response) => {
    if (request.url === '/mcp') {
      const transport = new StreamableHTTPServerTransport({})
      await serverOf([whoami]).connect(transport)
      await transport.handleRequest(request, response)
    } else if (request.url === '/sse' && request.method === 'GET') {
      await serverOf([whoami]).connect((sse = new SSEServerTransport('/messages', response)))
    } else if (request.url.startsWith('/messages')) {
      await sse.handlePostMessage(request, response)
    } else if (request.url !== '/hang') {
      response.writeHead(request.url === '/private' ? 401 : 405).end()
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close().closeAllConnections())
  return (path, more) => ({ url: `http://127.0.0.1:${server.address().port}${path}`, ...more })
}

test('run reaches HTTP servers of both generations, and prints JSON', async (t) => {
  const at = await httpServer(t)
  const mcpServers = {
    new: at('/mcp', { headers: { Authorization: 'one' }, requireApproval: true }),
    old: at('/sse', { headers: { Authorization: 'two' } }),
    locked: at('/private'),
  }
  const { code, stdout, stderr } = await command(
    ['run', '-', '--json', '--yes', '--config', scratch(t)('config.json', { mcpServers })],
    'return [await external_new_whoami(), await external_old_whoami()]',
  )
  assert.deepEqual(JSON.parse(stdout), { success: true, result: ['one', 'two'], logs: [] })
  assert.match(stderr, /"locked" did not start: HTTP 401/)
  assert.equal(code, 0)
})

test('types goes on without a server that hangs', async (t) => {
  const at = await httpServer(t)
  const config = { servers: { web: at('/mcp'), slow: at('/hang') }, codeMode: { startupTimeout: 2000 } }
  const { code, stdout, stderr } = await command(['types', '--config', scratch(t)('mcp.json', config)])
  assert.match(stdout, /^declare function external_web_whoami/)
  assert.match(stderr, /"slow" has not answered within 2000 ms/)
  assert.equal(code, 0)
})

test(
  'a failed run says where, and ends a stubborn server behind a shell',
  { skip: process.platform === 'win32' },
  async (t) => {
    const write = scratch(t)
    const { command: node, args } = nodeServer('fixture-server.js', '--stubborn')
    const odd = { command: 'sh', args: ['-c', '"$0" "$@"; true', node, ...args], requireApproval: ['wipe'] }
    const program = write(
      'program.ts',
      'console.log(await external_odd_pid())\r\nawait external_odd_wipe()\r\n',
    )
    const { code, stdout, stderr } = await command([
      'run',
      program,
      '-c',
      write('config.json', { mcpServers: { odd } }),
    ])
    assert.match(stderr, /program\.ts:2:\d+: ApprovalError: .*--yes/)
    assert.equal(code, 1)
    assert.match(stdout, /^\d+\n$/)
    assert.equal(isRunning(Number(stdout)), false)
  },
)

test('a misspelt name in requireApproval leaves no write unguarded', async (t) => {
  const at = await httpServer(t)
  const config = scratch(t)('config.json', {
    mcpServers: { web: at('/mcp', { requireApproval: ['whoam'] }) },
  })
  const { stdout, stderr } = await command(['types', '--config', config])
  assert.match(stderr, /has no tool "whoam"/)
  assert.match(stdout, /approval/)
})

test('a server that cannot be started is explained', { skip: process.platform === 'win32' }, async (t) => {
  const write = scratch(t)
  const script = write('server.js', '')
  const mcpServers = { a: { command: script }, b: { command: 'node', cwd: script } }
  const { code, stderr } = await command(['types', '--config', write('config.json', { mcpServers })])
  assert.match(stderr, /"a" did not start: .*server\.js" is not executable.*interpreter/)
  assert.match(stderr, /"b" did not start: its cwd, .*server\.js, is not a directory/)
  assert.equal(code, 1)
})

test('--version, --help and a wrong command line', async () => {
  const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'))
  const [shown, help, wrong] = await Promise.all([
    command(['--version']),
    command(['run', '-h']),
    command(['rnu']),
  ])
  assert.deepEqual(shown, { code: 0, stdout: `${version}\n`, stderr: '' })
  assert.match(help.stdout, /^Usage: codemode-isolate/)
  assert.match(wrong.stderr, /Did you mean "run"/)
  assert.equal(wrong.code, 2)
})
