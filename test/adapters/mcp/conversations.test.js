// Whose conversation an MCP request is in, where the config does not say.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { InMemoryTransport } from '@modelcontextprotocol/server'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { createMcpServerFactory } from 'codemode-isolate/mcp'
import { clientOfKind, connectByNewest, runThrough } from '../../support/mcp.js'

const factoryOf = (tools = {}, config = { store: new MemoryStore() }) =>
  createMcpServerFactory(createCodeMode({ tools, ...config }))
const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.signature`
const auth = (token, extra) => ({ authInfo: { token, clientId: 'app', scopes: [], extra } })

async function call(client, code, _meta) {
  const { content } = await client.callTool({ name: 'execute_typescript', arguments: { code }, _meta })
  return JSON.parse(content[0].text)
}

/** A client of an older revision, on a transport that has a session. */
async function inSession(t, factory, sessionId, options) {
  const [near, far] = InMemoryTransport.createLinkedPair()
  far.sessionId = sessionId
  const send = near.send.bind(near)
  near.send = (message) => send(message, options)
  const client = clientOfKind('SDK 2')
  await Promise.all([factory().connect(far), client.connect(near)])
  t.after(() => client.close())
  return client
}

test("values outlast a token's refresh, and no other user or tenant has them", async (t) => {
  const ann = { iss: 'idp', sub: 'ann', org_id: 'acme' }
  for (const [first, second, count] of [
    [auth(jwt({ ...ann, exp: 1 })), auth(jwt({ exp: 2, ...ann })), 1],
    [auth('old', { userId: 7 }), auth('new', { userId: 7 }), 1],
    [auth(jwt(ann)), auth(jwt({ ...ann, sub: 'bob' })), 0],
    [auth(jwt(ann)), auth(jwt({ ...ann, org_id: 'globex' })), 0],
    [auth(jwt(ann)), auth(jwt({ ...ann, iss: 'other' })), 0],
    [auth('of ann'), auth('of bob'), 0],
  ]) {
    const factory = factoryOf()
    await call((await connectByNewest(t, factory, first)).client, 'await saveValue("a", 1)')
    const { result } = await call((await connectByNewest(t, factory, second)).client, 'return listValues()')
    assert.equal(result.length, count, JSON.stringify(second))
  }
})

test('the chats that a client names have separate values', async (t) => {
  const { client } = await connectByNewest(t, factoryOf(), auth('token', { sub: 'ann' }))
  for (const key of ['openai/session', 'vscode.conversationId']) {
    await call(client, 'await saveValue("a", 1)', { [key]: `${key} 1` })
    assert.equal((await call(client, 'return loadValue("a")', { [key]: `${key} 1` })).result, 1)
    assert.deepEqual((await call(client, 'return listValues()', { [key]: `${key} 2` })).result, [])
  }
})

test("a user's new session has its own values, yet repeats no write of the last, and can retry its run", async (t) => {
  let paid = 0
  const factory = factoryOf({ pay: { execute: () => ++paid } })
  const [first, second, other] = await Promise.all(
    ['ann', 'ann', 'bob'].map((sub, session) => inSession(t, factory, `s${session}`, auth('token', { sub }))),
  )
  const pay = 'await external_pay({ order: 1 })'
  const { runId } = await call(first, `await saveValue("a", 1); ${pay}; throw new Error("late")`)
  assert.deepEqual((await call(second, 'return listValues()')).result, [])
  assert.equal((await call(second, pay)).error.name, 'RepeatError')
  assert.equal((await runThrough(other, pay, { retryOf: runId })).error.name, 'NotFoundError')
  assert.deepEqual([(await runThrough(second, pay, { retryOf: runId })).success, paid], [true, 1])
})

test("a flood of one caller's questions pushes out only its own", async (t) => {
  const factory = factoryOf({ pay: { requireApproval: true, execute: () => 'paid' } })
  const [ann, bob] = await Promise.all(
    ['ann', 'bob'].map(
      async (token) => (await connectByNewest(t, factory, { ...auth(token), onElicit() {} })).client,
    ),
  )
  async function ask(client, order) {
    const params = {
      name: 'execute_typescript',
      arguments: { code: `return external_pay({ order: ${order} })` },
    }
    const send = (more) =>
      client.request({ method: 'tools/call', params: { ...params, ...more } }, { allowInputRequired: true })
    const { requestState, inputRequests } = await send()
    const answer = (action) =>
      send({ requestState, inputResponses: { [Object.keys(inputRequests)[0]]: { action } } })
    return answer
  }
  const ofAnn = await ask(ann, 0)
  const ofBob = []
  for (let order = 0; order <= 512; order++) ofBob.push(await ask(bob, order))
  await assert.rejects(ofBob.shift()('accept'), /has expired.*may have made the writes/)
  assert.equal(JSON.parse((await ofAnn('accept')).content[0].text).result, 'paid')
  await Promise.all(ofBob.map((answer) => answer('decline')))
})
