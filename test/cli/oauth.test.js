// `login` and `logout`, against an authorization server on loopback.
import assert from 'node:assert/strict'
import { createHash, randomUUID } from 'node:crypto'
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { TokenFile } from '../../dist/cli/oauth/token-file.js'
import { eventually } from '../support/mcp.js'
import { command, gateway, listen, loginWithBrowser, scratch } from './command.js'
import { rawHttpServer } from './raw-server.js'

/**
 * It registers clients, checks PKCE and the resource, and lets each refresh token work once. A write whose key is a string
 * needs the scope of that name. The browser comes back with `answer`, if that is set.
 */
async function protectedServer(t) {
  const mcp = rawHttpServer()
  const state = { access: new Set(), refresh: new Set(), refreshes: 0, writes: mcp.writes }
  const grants = new Map()
  const scopes = new Map()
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
    if (pathname === '/metadata')
      return json({ resource: `${origin}/mcp`, authorization_servers: [state.issuer ?? origin] })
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
        ...(state.answer ?? { code }),
      })
      return response.writeHead(302, { location: `${query.get('redirect_uri')}?${answer}` }).end()
    }
    if (pathname === '/token') {
      const challenge = createHash('sha256')
        .update(form.get('code_verifier') ?? '')
        .digest('base64url')
      const grant = grants.get(form.get('code'))
      const isGranted = grant
        ? grant.get('code_challenge') === challenge &&
          grant.get('scope').includes('orders') &&
          grant.get('redirect_uri') === form.get('redirect_uri')
        : state.refresh.delete(form.get('refresh_token')) && ++state.refreshes
      if (!isGranted || form.get('resource') !== `${origin}/mcp`) return json({ error: 'invalid_grant' }, 400)
      const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: 'Bearer' }
      const scope = grant?.get('scope') ?? scopes.get(form.get('refresh_token'))
      scopes.set(`Bearer ${tokens.access_token}`, scope).set(tokens.refresh_token, scope)
      state.access.add(`Bearer ${tokens.access_token}`)
      state.refresh.add(tokens.refresh_token)
      return json(tokens)
    }
    if (state.access.has(request.headers.authorization)) {
      const key = JSON.parse(body || '{}').params?.arguments?.key
      if (typeof key !== 'string' || scopes.get(request.headers.authorization).split(' ').includes(key))
        return mcp.handle(request, response, body)
      return response
        .writeHead(403, { 'www-authenticate': `Bearer error="insufficient_scope", scope="${key}"` })
        .end()
    }
    response
      .writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${origin}/metadata", scope="orders"` })
      .end()
  })
  return Object.assign(state, { origin, url: `${origin}/mcp` })
}

test('a server behind OAuth', async (t) => {
  const write = scratch(t)
  const server = await protectedServer(t)
  const config = write('config.json', { mcpServers: { shop: { url: server.url } } })
  const env = { XDG_CONFIG_HOME: write.folder, BROWSER: '' }
  const folder = join(write.folder, 'codemode-isolate', 'oauth')
  const { client, run, stderr } = await gateway(t, config, { env })

  /** Plays the browser, after a stray request that must not end the login. */
  const login = () =>
    loginWithBrowser(['shop', '-c', config], env, async (address) => {
      const callback = new URL(address).searchParams.get('redirect_uri')
      assert.equal((await fetch(`${callback}?code=x&state=y`)).status, 400)
      await fetch(address)
    })

  await t.test('a 401 says so, and how to log in', async () => {
    assert.match(
      (await client.listTools()).tools[0].description.slice(0, 2048),
      /401.*codemode-isolate login shop --config/,
    )
    assert.match(stderr(), /"shop" did not start: HTTP 401.*codemode-isolate login shop/)
  })

  await t.test('a refused login fails', async () => {
    server.answer = { error: 'access_denied' }
    const { code, stderr } = await login()
    assert.match(stderr, /refused: "access_denied"/)
    assert.equal(code, 1)
    server.answer = undefined
  })

  await t.test("nothing in another issuer's answer is used or shown", async () => {
    for (const answer of [{ error: 'foreign', error_description: 'foreign' }, { code: 'foreign' }]) {
      server.answer = { ...answer, iss: `${server.origin}/foreign` }
      const { code, stderr } = await login()
      assert.match(stderr, /does not name http\S+ as its issuer/)
      assert.doesNotMatch(stderr, /foreign/)
      assert.equal(code, 1)
    }
    server.answer = undefined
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

  await t.test('a scope that a call lacks is asked for at the next login, beside those before', async () => {
    for (const [key, asked] of [
      ['refunds', 'orders refunds'],
      ['payouts', 'orders refunds payouts'],
    ]) {
      const code = `return external_shop_put({ key: '${key}' })`
      const { error, writes } = await run(code)
      assert.match(
        error.message,
        new RegExp(`was not called.*lacks the scope "${key}". To log in, run: codemode-isolate login shop`),
      )
      assert.equal(writes[0].state, 'failed')
      // A refresh in between forgets nothing.
      server.access.clear()
      assert.equal((await run('return external_shop_get()')).result, 'ok')
      server.refresh.clear()
      assert.equal((await login()).asked.get('scope'), asked)
      assert.equal((await run(code)).result, 'ok')
    }
    assert.deepEqual(server.writes, [1, 2, 'refunds', 'payouts'])
  })

  await t.test('logout revokes and removes the tokens', async () => {
    assert.equal((await command(['logout', server.url], '', { env })).code, 0)
    assert.deepEqual([readdirSync(folder), server.refresh.size], [[], 0])
    const { error, writes } = await run('await external_shop_put({ key: 3 })')
    assert.match(error.message, /was not called.*HTTP 401.*codemode-isolate login shop/)
    assert.equal(writes[0].state, 'failed')
  })
})

/** Gives a function that logs in with the entry's `oauth` that it is given. */
function loginTo(t, { url }) {
  const write = scratch(t)
  return (oauth, browse) => {
    const config = write('config.json', { mcpServers: { shop: { url, oauth } } })
    return loginWithBrowser(['shop', '-c', config], { XDG_CONFIG_HOME: write.folder }, browse)
  }
}

test('a configured redirect address', async (t) => {
  const login = loginTo(t, await protectedServer(t))
  const { port, stop } = await listen(t, () => {})

  await t.test('whose port is taken is reported', async () => {
    const { code, stderr } = await login({ redirectUri: `http://localhost:${port}/back` })
    assert.match(stderr, /Cannot listen for the browser's answer: .*EADDRINUSE/)
    assert.equal(code, 2)
    stop()
  })

  await t.test('is sent letter by letter, with the port if it has none', async () => {
    for (const [oauth, sent] of [
      [{ redirectUri: `http://localhost:${port}` }, `http://localhost:${port}`],
      [{ redirectUri: 'http://localhost/a/b', callbackPort: port }, `http://localhost:${port}/a/b`],
    ]) {
      const { code, asked } = await login(oauth)
      assert.deepEqual([code, asked.get('redirect_uri')], [0, sent])
    }
  })

  await t.test('may lead to the callback port from elsewhere', async () => {
    const redirectUri = 'https://workstation.example/oauth'
    const { code, asked } = await login({ redirectUri, callbackPort: port }, async (address) => {
      const { headers } = await fetch(address, { redirect: 'manual' })
      await fetch(headers.get('location').replace(redirectUri, `http://127.0.0.1:${port}/`))
    })
    assert.deepEqual([code, asked.get('redirect_uri')], [0, redirectUri])
  })

  await t.test('that cannot work is refused with the cause', async () => {
    for (const [oauth, cause] of [
      [
        { redirectUri: 'http://workstation.example/' },
        /redirectUri must be an https:\/\/ URL, or one on localhost/,
      ],
      [{ redirectUri: 'https://workstation.example/' }, /needs "callbackPort"/],
      [
        { clientMetadataUrl: 'https://workstation.example' },
        /clientMetadataUrl must be an https:\/\/ URL with a path/,
      ],
    ])
      assert.match((await login(oauth)).stderr, cause)
  })
})

test("a configured client's secret does not follow the server to another authorization server", async (t) => {
  const [server, other] = [await protectedServer(t), await protectedServer(t)]
  const login = loginTo(t, server)
  const oauth = { clientId: 'ours', clientSecret: 'hush' }
  assert.deepEqual([(await login(oauth)).code, (await login(oauth)).code], [0, 0])
  server.issuer = other.origin
  const { code, stderr, asked } = await login(oauth)
  assert.match(stderr, /another authorization server.*log out first/)
  assert.deepEqual([code, asked], [1, undefined])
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
