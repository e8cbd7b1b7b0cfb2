// `mcp --http`: who gets in, and what callers share.
import assert from 'node:assert/strict'
import { request } from 'node:http'
import { test } from 'node:test'
import { command, httpGateway, listen, scratch } from './command.js'
import { rawHttpServer } from './raw-server.js'

/** Not with `fetch`, which sets `Host` itself. */
function statusOf(url, headers) {
  const accepts = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
  return new Promise((resolve, reject) => {
    request(url, { method: 'POST', headers: { ...accepts, ...headers } }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on('error', reject)
      .end('{"jsonrpc":"2.0","id":1,"method":"ping"}')
  })
}

test('another address than loopback is refused without a token, before anything listens', async (t) => {
  const write = scratch(t)
  const serve = (name, codeMode, ...more) =>
    command(['mcp', '--http', '0', '-c', write(name, { mcpServers: {}, codeMode }), ...more])
  const [open, unset] = await Promise.all([
    serve('open.json', {}, '--host', '0.0.0.0'),
    serve('unset.json', { tokens: ['${NOT_SET_ANYWHERE}'] }),
  ])
  assert.match(open.stderr, /0\.0\.0\.0, which is not a loopback address, needs a bearer token/)
  assert.match(unset.stderr, /tokens\[0\] uses \$\{NOT_SET_ANYWHERE\}, which is not set/)
  assert.deepEqual([open.code, unset.code], [2, 2])
})

test('callers with tokens', async (t) => {
  const web = rawHttpServer()
  const { origin } = await listen(t, web.handle)
  const config = {
    mcpServers: { web: { url: origin } },
    codeMode: { tokens: ['${FIRST}', 'second'], allowedHosts: ['tools.test'] },
  }
  const { url, connect } = await httpGateway(t, scratch(t)('config.json', config), { FIRST: 'first' })
  const first = await connect({ token: 'first' })

  await t.test('the token, Host and Origin are checked', async () => {
    const authorization = 'Bearer first'
    const cases = [
      [{ authorization }, 200],
      [{ authorization, host: 'tools.test', origin: 'https://tools.test' }, 200],
      [{}, 401],
      [{ authorization: 'Bearer firs' }, 401],
      [{ authorization, host: 'other.test' }, 403],
      [{ authorization, origin: 'https://other.test' }, 403],
      [{ authorization, origin: 'null' }, 403],
      [{ authorization, 'mcp-session-id': first.transport.sessionId }, 200],
      [{ authorization: 'Bearer second', 'mcp-session-id': first.transport.sessionId }, 404],
    ]
    for (const [headers, status] of cases)
      assert.equal(await statusOf(url, headers), status, JSON.stringify(headers))
  })

  await t.test('they share neither runs nor values', async () => {
    const put = 'await external_web_put({ key: "once" })'
    const { runId } = await first.run(`await saveValue('mine', 1); ${put}; throw new Error('half-way')`)
    for (const kind of ['SDK 1', '2026-07-28']) {
      const other = await connect({ kind, token: 'second' })
      assert.deepEqual((await other.run('return listValues()')).result, [])
      assert.equal((await other.run(put, { retryOf: runId })).success, false)
    }
    const same = await connect({ kind: '2026-07-28', token: 'first' })
    assert.equal((await same.run(`${put}; return loadValue('mine')`, { retryOf: runId })).result, 1)
    assert.deepEqual(web.writes, ['once'])
  })
})
