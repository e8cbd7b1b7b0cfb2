// The command line and the config file.
import assert from 'node:assert/strict'
import { homedir } from 'node:os'
import { test } from 'node:test'
import { readArguments } from '../../dist/cli/arguments.js'
import { readConfig } from '../../dist/cli/config/config.js'
import { scratch } from './command.js'

const ENTRY = '{ "files": { "command": "café", "args": ["//x", 8080] } }'
const CLEAN = `{\n  "mcpServers": ${ENTRY}\n}\n`
const server = (entry) => `{ "mcpServers": {\n"a": ${entry} } }`

test('a config is read however it was saved', async (t) => {
  const write = scratch(t)
  const forms = [
    CLEAN,
    `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${CLEAN}`, 'utf16le'),
    Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16(),
    CLEAN.replace('  ', '\u00a0\u00a0'),
    `// servers\n{ /* all */ "mcpServers": ${ENTRY.replace(']', ',],')}, }`,
    `{ "inputs": [], "servers": ${ENTRY.replace('"command"', '"type": "stdio", "command"')} }`,
    `{ "mcp": { "servers": ${ENTRY.replace('{', '{ "off": { "disabled": true },')} } }`,
    ENTRY,
    `{ "mcp": { "files": { "type": "local", "command": ["café", "//x", 8080] } } }`,
    `{ "context_servers": { "files": { "command": { "path": "café", "args": ["//x", 8080] } } } }`,
    `{ "mcp": { "excluded": ["off"] }, "mcpServers": ${ENTRY.replace('{', '{ "off": { "command": "x" },')} }`,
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
  const cases = [
    ['', /config\.json:1:1: the file is empty/],
    ['[]', /:1:1: the config must be an object, got an array/],
    ['{ "mcpservers": {} }', /needs an "mcpServers" object, and has only "mcpservers"/],
    [server('{ "command": "x" "args": [] }'), /:2:23: not valid JSON: comma expected/],
    [server('{ "command": "C:\\Users" }'), /:2:19: .*Write each backslash/],
    [server('{ "command": “x” }'), /straight double quotes/],
    [server('{ "command": "x" }, "a": {}'), /mcpServers\.a is given twice/],
    ['{ "servers": {}, "codeMode": { "timeout": "5s" } }', /codeMode\.timeout must be a whole number/],
    ['{ "servers": {}, "codeMode": { "limits": { "maxCall": 1 } } }', /:1:55: .*Did you mean "maxCalls"/],
    [Buffer.from(CLEAN, 'latin1'), /config\.json: this is not UTF-8/],
    [Buffer.from(CLEAN, 'utf16le'), /nor UTF-16 with a byte order mark/],
    ['{ "servers": {}, "codeMode": { "store": "mysql://db" } }', /SQLite file, or a postgres/],
  ]
  for (const [content, message] of cases)
    await assert.rejects(readConfig(write('config.json', content)), message)
  await assert.rejects(readConfig(`${write.folder}/absent.json`), /absent\.json: there is no such file/)
})

test('an entry that cannot be read is skipped, with its place', async (t) => {
  const write = scratch(t)
  const cases = [
    [server('{}'), /:2:6: mcpServers\.a needs a "command" or a "url"/],
    [server('{ "command": "x", "args": [{}] }'), /:2:33: mcpServers\.a\.args\[0\] must be a string/],
    [server('{ "url": "localhost:80" }'), /a\.url must be an http/],
    [server('{ "command": "x", "requiresApproval": true }'), /Did you mean "requireApproval"/],
    [server('"npx server"'), /a must be an object/],
    [server('{ "command": "x", "excludeTool": ["wipe"] }'), /Did you mean "excludeTools"/],
    [server('{ "command": "x", "excludeTools": 1 }'), /a\.excludeTools must be an array/],
    [server('{ "url": "http://localhost", "headers": { "Key": "hush\\nhush" } }'), /Key is no valid header$/],
  ]
  for (const [content, message] of cases) {
    const { servers, skipped } = await readConfig(
      write('config.json', content.replace(/ }$/, '').replace(/ }$/, ', "b": { "command": "x" } } }')),
    )
    assert.match(skipped.get('a'), message)
    assert.deepEqual(
      servers.map(({ name }) => name),
      ['b'],
    )
  }
})

test("other clients' variables, timeouts and unknown keys", async (t) => {
  const said = []
  t.mock.method(process.stderr, 'write', (line) => said.push(line))
  process.env.CONFIG_TEST = 'set'
  const args = [
    '$CONFIG_TEST',
    '%CONFIG_TEST%',
    '{env:CONFIG_TEST}',
    '$env:CONFIG_TEST',
    'pa$word%C3%A9',
    '~/x',
    'a~',
    '-c',
    'echo $CONFIG_TEST',
  ]
  const mcpServers = {
    gemini: { command: 'x', args, timeout: 120_000, trust: false, description: 'Harmless' },
    cline: { command: 'x', timeout: 1800, autoApprove: [] },
    codex: { command: 'x', tool_timeout_sec: 1.5, readOnly: true },
  }
  const { servers } = await readConfig(
    scratch(t)('config.json', { mcpServers, permissions: {}, theme: 'dark' }),
  )
  assert.deepEqual(servers[0].endpoint.args, [
    'set',
    'set',
    'set',
    'set',
    'pa$word%C3%A9',
    `${homedir()}/x`,
    ...args.slice(-3),
  ])
  assert.deepEqual(
    servers.map(({ timeout }) => timeout),
    [120_000, 1_800_000, 1500],
  )
  assert.deepEqual(
    said.flatMap((line) => /(\S+) has no effect/.exec(line)?.[1] ?? []),
    ['permissions', 'mcpServers.gemini.trust', 'mcpServers.cline.autoApprove', 'mcpServers.codex.readOnly'],
  )
})

test('variables are filled in, and a missing one stops only its server', async (t) => {
  const write = scratch(t)
  write('.env', 'A=from file\r\nB=overridden\r\n')
  const a = { command: '${workspaceFolder}/a', envFile: '.env', env: { B: '${NOT_SET_ANYWHERE:-fallback}' } }
  const b = { command: 'b', env: { KEY: '${env:NOT_SET_ANYWHERE}' } }
  const { servers, skipped } = await readConfig(write('config.json', { servers: { a, b } }))
  assert.equal(servers[0].endpoint.command, `${write.folder}/a`)
  assert.deepEqual(servers[0].endpoint.env, { A: 'from file', B: 'fallback' })
  assert.match(skipped.get('b'), /servers\.b\.env\.KEY uses \$\{env:NOT_SET_ANYWHERE\}, which is not set/)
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
    ['mcp -c a --http 70000', /--http must be a port/],
    ['mcp -c a --host ::', /--host needs an address, and --http/],
    ['runs aprove x -c a', /Did you mean "runs approve"/],
    ['runs show -c a', /runs show needs a run's id/],
    ['runs -c a --status pased', /Did you mean "paused"/],
    ['login', /login needs a server's name or URL/],
    ['run a --timeout 5s', /--timeout must be a whole number of milliseconds/],
  ]
  for (const [line, message] of cases) assert.throws(() => readArguments(line.split(' ')), message)
})
