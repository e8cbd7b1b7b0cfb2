// E2B's API and the daemon in its VMs, on loopback. Commands really run, each VM on a file tree of its own:
// the paths /tmp and /home/user are mapped into it, so nothing that was not uploaded can be found there.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { buffer } from 'node:stream/consumers'

export const E2B_SKIP = Number(process.versions.node.split('.')[0]) < 22 && 'the e2b SDK needs Node 22'
export const API_KEY = 'e2b_0000000000000000000000000000000000000000'

class StandInVm {
  root = mkdtempSync(join(tmpdir(), 'e2b-stand-in-'))
  processes = new Map()
  uploads = []
  renewals = []
  alive = true

  constructor(id, request) {
    this.id = id
    this.request = request
    for (const directory of ['tmp', 'home/user']) mkdirSync(join(this.root, directory), { recursive: true })
  }

  files() {
    return readdirSync(this.root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => `/${relative(this.root, join(entry.parentPath, entry.name))}`)
  }

  expire() {
    this.alive = false
    for (const { child, response } of this.processes.values()) {
      response.destroy()
      child.kill('SIGKILL')
    }
    rmSync(this.root, { recursive: true, force: true })
  }

  start({ process: { cmd, args, cwd = '/home/user', envs } }, response) {
    const mapped = args.map((arg) => arg.replace(/\/tmp\/|\/home\/user\//g, (path) => this.root + path))
    const child = spawn(cmd, ['--noprofile', '--norc', ...mapped], {
      cwd: join(this.root, cwd),
      env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...this.request.envVars, ...envs },
    })
    const send = (message, flag = 0) => {
      const body = Buffer.from(JSON.stringify(message))
      const header = Buffer.from([flag, 0, 0, 0, 0])
      header.writeUInt32BE(body.length, 1)
      response.write(Buffer.concat([header, body]))
    }
    this.processes.set(child.pid, { child, response })
    response.writeHead(200, { 'content-type': 'application/connect+json' })
    send({ event: { start: { pid: child.pid } } })
    child.stdin.on('error', () => {})
    for (const name of ['stdout', 'stderr']) {
      child[name].on('data', (data) => send({ event: { data: { [name]: data.toString('base64') } } }))
    }
    child.on('close', (code) => {
      this.processes.delete(child.pid)
      send({ event: { end: { exitCode: code ?? -1 } } })
      send({}, 2)
      response.end()
    })
  }
}

function reply(response, status, body = {}) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

/** Also points this process's SDK at the stand-in, for good, so that no later request can reach the service. */
export async function startE2BStandIn() {
  const standIn = {
    vms: [],
    /** Awaited before each request is served. It may answer with `[status, body]` instead. */
    intercept: undefined,
    close() {
      for (const vm of standIn.vms) vm.expire()
      server.closeAllConnections()
      server.close()
    },
  }

  function serveApi(request, path, body, response) {
    if (request.headers['x-api-key'] !== API_KEY)
      return reply(response, 401, { code: 401, message: 'Invalid API key' })
    // Older SDKs use the path without a version.
    if (path === '/v2/sandboxes' || path === '/sandboxes') {
      const vm = new StandInVm(`vm${standIn.vms.length}`, JSON.parse(body))
      standIn.vms.push(vm)
      return reply(response, 201, { sandboxID: vm.id, envdVersion: '0.5.7', envdAccessToken: 'token' })
    }
    const vm = standIn.vms.find(({ id, alive }) => alive && id === path.split('/')[2])
    if (!vm) return reply(response, 404, { code: 404, message: 'sandbox not found' })
    if (request.method === 'DELETE') vm.expire()
    else vm.renewals.push(JSON.parse(body).timeout)
    response.writeHead(204).end()
  }

  async function serveVm(request, url, body, response) {
    const vm = standIn.vms.find(({ id, alive }) => alive && id === request.headers['e2b-sandbox-id'])
    if (!vm) return reply(response, 502, { code: 502, message: 'The sandbox was not found' })
    if (url.pathname === '/health') return response.writeHead(204).end()
    if (url.pathname === '/process.Process/Start') return vm.start(JSON.parse(body.subarray(5)), response)
    if (url.pathname === '/files') {
      const form = await new Response(body, {
        headers: { 'content-type': request.headers['content-type'] },
      }).formData()
      const [path, text] = [url.searchParams.get('path'), await form.get('file').text()]
      writeFileSync(join(vm.root, path), text)
      vm.uploads.push(text)
      return reply(response, 200, [{ name: path.split('/').at(-1), type: 'file', path }])
    }
    const message = JSON.parse(body)
    if (url.pathname === '/filesystem.Filesystem/Remove') {
      rmSync(join(vm.root, message.path), { recursive: true, force: true })
      return reply(response, 200)
    }
    const { child } = vm.processes.get(message.process.pid) ?? {}
    if (!child) return reply(response, 404, { code: 'not_found', message: 'process not found' })
    // The signal goes to the one process and not to its tree.
    if (url.pathname === '/process.Process/SendSignal') child.kill('SIGKILL')
    else child.stdin.write(Buffer.from(message.input.stdin, 'base64'))
    reply(response, 200)
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, 'http://127.0.0.1')
    const body = await buffer(request).catch(() => undefined)
    if (!body) return
    const answer = await standIn.intercept?.(url.pathname)
    if (answer) reply(response, ...answer)
    else if (url.pathname.includes('/sandboxes')) serveApi(request, url.pathname, body, response)
    else await serveVm(request, url, body, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  for (const name of Object.keys(process.env)) if (name.startsWith('E2B_')) delete process.env[name]
  process.env.E2B_API_URL = process.env.E2B_SANDBOX_URL = `http://127.0.0.1:${server.address().port}`
  return standIn
}
