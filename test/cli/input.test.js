// The command line and the config file.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { readArguments } from '../../dist/cli/arguments.js'
import { readConfig } from '../../dist/cli/config.js'
import { scratch } from './command.js'

const ENTRY = '{ "files": { "command": "café", "args": ["//x", 8080] } }'
const CLEAN = `{\n  "mcpServers": ${ENTRY}\n}\n`

test('a config is read however it was saved', async (t) => {
  const write = scratch(t)
  const forms = [
    CLEAN,
    `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${CLEAN}`, 'utf16le'),
    Buffer.from(CLEAN, 'utf16le').swap16(),
    CLEAN.replace('  ', '\u00a0\u00a0'),
    `// servers\n{ /* all */ "mcpServers": ${ENTRY.replace(']', ',],')}, }`,
    `{ "inputs": [], "servers": ${ENTRY.replace('"command"', '"type": "stdio", "command"')} }`,
    `{ "mcp": { "servers": ${ENTRY.replace('{', '{ "off": { "disabled": true },')} } }`,
  ]
  for (const form of forms) {
    const { servers } = await readConfig(write('config.json', form))
    const endpoint = { type: 'stdio', command: 'café', args: ['//x', '8080'], env: {}, cwd: undefined }
    assert.deepEqual(
      servers.map((server) => server.endpoint),
      [endpoint],
    )
  }
})

test('an error in a config names its place', async (t) => {
  const write = scratch(t)
  const server = (entry) => `{ "mcpServers": {\n"a": ${entry} } }`
  const cases = [
    ['', /config\.json:1:1: the file is empty/],
    ['[]', /:1:1: the config must be an object, got an array/],
    ['{ "mcpservers": {} }', /needs an "mcpServers" object, and has only "mcpservers"/],
    [server('{ "command": "x" "args": [] }'), /:2:23: not valid JSON: comma expected/],
    [server('{ "command": "C:\\Users" }'), /:2:19: .*Write each backslash/],
    [server('{ "command": “x” }'), /straight double quotes/],
    [server('{}'), /:2:6: mcpServers\.a needs a "command" or a "url"/],
    [server('{ "command": "x", "args": [{}] }'), /:2:33: mcpServers\.a\.args\[0\] must be a string/],
    [server('{ "url": "localhost:80" }'), /a\.url must be an http/],
    [server('{ "command": "x", "requiresApproval": true }'), /Did you mean "requireApproval"/],
    [server('{ "command": "x" }, "a": {}'), /mcpServers\.a is given twice/],
    ['{ "servers": {}, "codeMode": { "timeout": "5s" } }', /codeMode\.timeout must be a whole number/],
    ['{ "servers": {}, "codeMode": { "limits": { "maxCall": 1 } } }', /:1:55: .*Did you mean "maxCalls"/],
    [Buffer.from(CLEAN, 'latin1'), /config\.json:2: this line is not UTF-8/],
  ]
  for (const [content, message] of cases)
    await assert.rejects(readConfig(write('config.json', content)), message)
  await assert.rejects(readConfig(`${write.folder}/absent.json`), /absent\.json: there is no such file/)
})

test('variables are filled in, and a missing one stops only its server', async (t) => {
  const write = scratch(t)
  write('.env', 'A=from file\r\nB=overridden\r\n')
  const a = { command: '${workspaceFolder}/a', envFile: '.env', env: { B: '${NOT_SET_ANYWHERE:-fallback}' } }
  const b = { command: 'b', env: { KEY: '${env:NOT_SET_ANYWHERE}' } }
  const { servers } = await readConfig(write('config.json', { servers: { a, b } }))
  assert.equal(servers[0].endpoint.command, `${write.folder}/a`)
  assert.deepEqual(servers[0].endpoint.env, { A: 'from file', B: 'fallback' })
  assert.match(
    servers[1].endpoint.message,
    /servers\.b\.env\.KEY uses \$\{env:NOT_SET_ANYWHERE\}, which is not set/,
  )
})

test('an error on the command line names the culprit', () => {
  const cases = [
    ['mcp', /mcp needs --config FILE/],
    ['mcp --confg a', /Did you mean "--config"/],
    ['mcp --config', /--config.*missing/],
    ['mcp -c a --json', /mcp does not take --json/],
    ['run', /run needs a program file/],
    ['run ', /run needs a program file/],
    ['run a --config=', /--config is empty/],
    ['run a b', /does not take the argument "b"/],
    ['run a --timeout 5s', /--timeout must be a whole number of milliseconds/],
  ]
  for (const [line, message] of cases) assert.throws(() => readArguments(line.split(' ')), message)
})
