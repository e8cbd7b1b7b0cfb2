// `login` and `logout`, against an authorization server on loopback.
import assert from 'node:assert/strict'
import { createHash, randomUUID } from 'node:crypto'
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { TokenFile } from '../../dist/cli/oauth/token-file.js'
import { eventually } from '../support/mcp.js'
import { command, gateway, listen, scratch } from './command.js'
import { rawHttpServer } from './raw-server.js'

/** It registers clients, checks PKCE and the resource, and lets each refresh token work once. */
async function protectedServer(t) {
  const mcp = rawHttpServer()
  const state = { access: new Set(), refresh: new Set(), refreshes: 0, refuses: false, writes: mcp.writes }
  const grants = new Map()
  const { origin } = await listen(t, (request, response, body) => {
    const { pathname, searchParams: query } = new URL(request.url, origin)
    const form = new URLSearchParams(body)
    const json = (data, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(data))
    const endpoints = Object.fromEntries(
      ['authorization', 'token', 'registration', 'revocation'].map((name) => [
        `${name}_endpoint`,
        `${origin}/${name}`,
      ]),
    )
    if (pathname === '/metadata') return json({ resource: `${origin}/mcp`, authorization_servers: [origin] })
    if (pathname === '/.well-known/oauth-authorization-server') {
      return json({
        issuer: origin,
        ...endpoints,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      })
    }
    if (pathname === '/registration') return json({ ...JSON.parse(body), client_id: 'registered' }, 201)
    if (pathname === '/revocation') return json({ revoked: state.refresh.delete(form.get('token')) })
    if (pathname === '/authorization') {
      const code = randomUUID()
      grants.set(code, query)
      const answer = new URLSearchParams({
        state: query.get('state'),
        ...(state.refuses ? { error: 'access_denied' } : { code }),
      })
      return response.writeHead(302, { location: `${query.get('redirect_uri')}?${answer}` }).end()
    }
    if (pathname === '/token') {
      const challenge = createHash('sha256')
        .update(form.get('code_verifier') ?? '')
        .digest('base64url')
      const grant = grants.get(form.get('code'))
      const isGranted = grant
        ? grant.get('code_challenge') === challenge && grant.get('scope') === 'orders'
        : state.refresh.delete(form.get('refresh_token')) && ++state.refreshes
      if (!isGranted || form.get('resource') !== `${origin}/mcp`) return json({ error: 'invalid_grant' }, 400)
      const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: 'Bearer' }
      state.access.add(`Bearer ${tokens.access_token}`)
      state.refresh.add(tokens.refresh_token)
      return json(tokens)
    }
    if (state.access.has(request.headers.authorization)) return mcp.handle(request, response, body)
    response
      .writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${origin}/metadata", scope="orders"` })
      .end()
  })
  return Object.assign(state, { url: `${origin}/mcp` })
}

test('a server behind OAuth', async (t) => {
  const write = scratch(t)
  const server = await protectedServer(t)
  const config = write('config.json', { mcpServers: { shop: { url: server.url } } })
  const env = { XDG_CONFIG_HOME: write.folder, BROWSER: '' }
  const folder = join(write.folder, 'codemode-isolate', 'oauth')
  const { client, run, stderr } = await gateway(t, config, { env })

  /** Plays the browser, after a stray request that must not end the login. */
  async function login() {
    let output = ''
    const ended = command(['login', 'shop', '-c', config], '', {
      env,
      onOutput: (chunk) => (output += chunk),
    })
    const address = new URL(await eventually(() => /^(http\S+)\n/m.exec(output)?.[1]))
    assert.equal((await fetch(`${address.searchParams.get('redirect_uri')}?code=x&state=y`)).status, 400)
    await fetch(address)
    return ended
  }

  await t.test('a 401 says so, and how to log in', async () => {
    assert.match(
      (await client.listTools()).tools[0].description.slice(0, 2048),
      /401.*codemode-isolate login shop --config/,
    )
    assert.match(stderr(), /"shop" did not start: HTTP 401.*codemode-isolate login shop/)
  })

  await t.test('a refused login fails', async () => {
    server.refuses = true
    const { code, stderr } = await login()
    assert.match(stderr, /refused: "access_denied"/)
    assert.equal(code, 1)
    server.refuses = false
  })

  await t.test('a login reaches the running command, through a private file', async () => {
    assert.equal((await login()).code, 0)
    const files = readdirSync(folder)
    assert.equal(files.length, 1)
    if (process.platform !== 'win32') assert.equal(statSync(join(folder, files[0])).mode & 0o777, 0o600)
    await eventually(async () => (await run('return external_shop_get()')).result === 'ok')
  })

  await t.test('calls that meet an expired token share one refresh', async () => {
    for (const refreshes of [1, 2]) {
      server.access.clear()
      const { error } = await run(
        `await Promise.all([...Array(8)].map(() => external_shop_get()).concat(external_shop_put({ key: ${refreshes} })))`,
      )
      assert.deepEqual([error, server.refreshes], [undefined, refreshes])
    }
    assert.deepEqual(server.writes, [1, 2])
  })

  await t.test('logout revokes and removes the tokens', async () => {
    assert.equal((await command(['logout', server.url], '', { env })).code, 0)
    assert.deepEqual([readdirSync(folder), server.refresh.size], [[], 0])
    const { error, writes } = await run('await external_shop_put({ key: 3 })')
    assert.match(error.message, /was not called.*HTTP 401.*codemode-isolate login shop/)
    assert.equal(writes[0].state, 'failed')
  })
})

test('a token file of version 1 is read, and a newer or damaged one is refused by name', (t) => {
  process.env.XDG_CONFIG_HOME = scratch(t).folder
  const file = new TokenFile(new URL('https://shop.example/mcp'))
  assert.ok(file.path.endsWith(join('codemode-isolate', 'oauth', 'd3603cfafb478bfdcf74de21186c37c8.json')))
  mkdirSync(dirname(file.path), { recursive: true })
  copyFileSync(new URL('fixtures/oauth-version-1.json', import.meta.url), file.path)
  const stored = JSON.parse(readFileSync(file.path, 'utf8'))
  assert.equal(file.read().tokens.refresh_token, 'made-up-refresh-token')
  file.write(file.read())
  assert.deepEqual(JSON.parse(readFileSync(file.path, 'utf8')), stored)

  writeFileSync(file.path, JSON.stringify({ ...stored, version: 2 }))
  assert.throws(() => file.read(), /\.json has format version 2/)
  writeFileSync(file.path, '{"tokens": hush')
  assert.throws(() => file.read(), /\.json is damaged\. Log out, and log in again\.$/)
})
