// Plays the user, the browser and the model in one scenario of the MCP conformance suite, against the real command.
import assert from 'node:assert/strict'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { createCodeMode } from '../../../dist/index.js'
import { toolsFromMcp } from '../../../dist/mcp.js'
import { command, gateway, loginWithBrowser, scratch } from '../command.js'

/** The suite expects this address, and does not fetch it. */
const CLIENT_METADATA_URL = 'https://conformance-test.local/client-metadata.json'
const MAX_LOGINS = 3
/** In these a login must fail. */
const MUST_REFUSE = /mismatch$|iss-(supported-missing|wrong-issuer|unexpected|normalized)$/

const functionOf = (name) => `external_s_${name.replace(/\W/g, '_')}`

/** The suite passes null for a boolean, which the tool's schema forbids. For a header it means the same as no value. */
const withoutNull = (_, value) => value ?? undefined

function programFor({ name, context }) {
  if (context.toolCalls)
    return context.toolCalls
      .map((call) => `await ${functionOf(call.name)}(${JSON.stringify(call.arguments, withoutNull)})`)
      .join('\n')
  if (name === 'tools_call') return 'return external_s_add_numbers({ a: 2, b: 3 })'
  // Its server answers no call, but the arguments are checked against the schema first.
  if (name === 'json-schema-ref-no-deref')
    return 'await external_s_lookup_user({ id: "7", profile: {} }).catch(() => {})'
  const input = name.startsWith('http-') ? '{ region: "north" }' : '{}'
  return `for (const { name } of await searchTools('', { limit: 99 })) await (globalThis as any)[name](${input})`
}

/** Logs in whenever the command says to, as a person would, and gives up as one would. */
async function playWithLogins(scenario, config, env) {
  for (let logins = 1; logins <= MAX_LOGINS; logins++) {
    const login = await loginWithBrowser(['s', '-c', config], env)
    assert.equal(login.code, MUST_REFUSE.test(scenario.name) ? 1 : 0, login.stderr)
    if (login.code !== 0) return
    const { code, stderr } = await command(['run', '-', '-c', config], programFor(scenario), { env })
    if (!stderr.includes('To log in, run')) return assert.equal(code, 0, stderr)
  }
  assert.equal(scenario.name, 'auth/scope-retry-limit')
}

/** The command relays a server's form, so it is the client behind it that fills the defaults in. */
async function playWithForms(t, scenario, config) {
  const onElicit = ({ requestedSchema: { properties } }) => ({
    action: 'accept',
    content: Object.fromEntries(
      Object.entries(properties).map(([name, field]) => [name, field.default ?? true]),
    ),
  })
  const { run } = await gateway(t, config, { onElicit })
  assert.equal((await run(programFor(scenario))).error, undefined)
}

/** A program never sees a schema, so this one is played by an application, which does. */
async function echoSchema(t, { url }) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } })
  await client.connect(new StreamableHTTPClientTransport(new URL(url)))
  t.after(() => client.close())
  const tools = await toolsFromMcp(client)
  const schema = JSON.stringify(tools.json_schema_2020_12_tool.inputSchema)
  const { error } = await createCodeMode({ tools }).tool.execute({
    code: `await external_json_schema_echo({ schema: ${schema} })`,
  })
  assert.equal(error, undefined)
}

export async function play(t, scenario) {
  const { name, url, context } = scenario
  const write = scratch(t)
  const oauth = {
    clientId: context.client_id,
    clientSecret: context.client_secret,
    clientMetadataUrl: CLIENT_METADATA_URL,
  }
  const config = write('config.json', { mcpServers: { s: { url, oauth } } })
  const env = { XDG_CONFIG_HOME: write.folder }
  if (name.startsWith('auth/')) return playWithLogins(scenario, config, env)
  if (/^elicitation|request-state$/.test(name)) return playWithForms(t, scenario, config)
  if (name === 'json-schema-2020-12-preservation') return echoSchema(t, scenario)
  const { code, stderr } = await command(['run', '-', '-c', config], programFor(scenario), { env })
  assert.equal(code, 0, stderr)
}
