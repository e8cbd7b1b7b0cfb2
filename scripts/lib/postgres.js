// A throwaway PostgreSQL server, and a pooler before it, on loopback. For the tests and the benchmark.
import { execFileSync, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { chownSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import { findServer } from './system-tools.js'

const START_PATIENCE_MS = 60_000

/** Neither program runs as root. */
function unprivilegedUser() {
  if (process.getuid?.() !== 0) return undefined
  const [uid, gid] = ['-u', '-g'].map((flag) =>
    Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' })),
  )
  return { uid, gid }
}

/** @returns {Promise<number>} */
function freePort() {
  return new Promise((resolve) => {
    const probe = createServer().listen(0, '127.0.0.1', () => {
      const { port } = /** @type {import('node:net').AddressInfo} */ (probe.address())
      probe.close(() => resolve(port))
    })
  })
}

/**
 * Runs one statement on a connection of its own.
 * @param {string} url
 * @param {string} text
 * @param {unknown[]} [values]
 */
export async function query(url, text, values) {
  const client = new pg.Client(url).on('error', () => {})
  await client.connect()
  try {
    return (await client.query(text, values)).rows
  } finally {
    await client.end()
  }
}

/**
 * Resolves, once `url` answers, to the function that stops the program.
 * @param {string[]} command
 * @param {string} folder
 * @param {string} url
 */
async function serve([program, ...args], folder, url) {
  const child = spawn(program, args, {
    ...unprivilegedUser(),
    cwd: folder,
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  let log = ''
  child.stderr.on('data', (text) => (log = `${log}${text}`.slice(-2000)))
  const quit = () => child.kill('SIGQUIT')
  process.prependListener('exit', quit)
  const exited = new Promise((resolve) => child.once('exit', resolve)).then(() => process.off('exit', quit))
  const deadline = Date.now() + START_PATIENCE_MS
  while (!(await query(url, 'SELECT 1').catch(() => false))) {
    if (child.exitCode !== null || Date.now() > deadline) {
      quit()
      throw new Error(`${program} did not start:\n${log}`)
    }
    await sleep(20)
  }
  return async (/** @type {NodeJS.Signals} */ signal) => {
    child.kill(signal)
    await exited
  }
}

/**
 * @param {{ settings?: Record<string, string>, parent?: string }} [options]
 *   `settings` are the server's, and its folder is made in `parent`.
 */
export async function startPostgres({ settings = {}, parent = tmpdir() } = {}) {
  const postgres = realpathSync(findServer('postgres') ?? 'postgres')
  const user = unprivilegedUser()
  const folder = mkdtempSync(join(parent, 'codemode-postgres-'))
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  process.on('exit', remove)
  if (user) chownSync(folder, user.uid, user.gid)
  const password = randomBytes(12).toString('hex')
  writeFileSync(join(folder, 'password'), password)
  const setUp = ['--username=test', '--pwfile=password', '--auth=password', '--encoding=UTF8', '--no-locale']
  execFileSync(join(dirname(postgres), 'initdb'), [...setUp, '--no-sync', '--wal-segsize=1', 'data'], {
    ...user,
    cwd: folder,
    stdio: 'pipe',
  })

  const port = await freePort()
  const urlOf = (/** @type {number} */ port, database = 'postgres') =>
    `postgres://test:${password}@127.0.0.1:${port}/${database}`
  const url = urlOf(port)
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', ...settings }
  const command = [
    postgres,
    '-D',
    'data',
    ...Object.entries(all).map(([name, value]) => `--${name}=${value}`),
  ]
  let stopServer = await serve(command, folder, url)
  /** @type {(typeof stopServer)[]} */
  const poolers = []
  let databases = 0

  return {
    url,
    folder,
    /** The URL of an empty database. */
    async newDatabase() {
      const name = `database_${++databases}`
      await query(url, `CREATE DATABASE ${name}`)
      return urlOf(port, name)
    },
    /** With `crash` there is no checkpoint, so that `start` has to recover from the log. */
    halt: ({ crash = false } = {}) => stopServer(crash ? 'SIGQUIT' : 'SIGINT'),
    async start() {
      stopServer = await serve(command, folder, url)
    },
    /**
     * Starts PgBouncer in transaction mode, and gives the URL of the same database through it.
     * @param {string} databaseUrl
     */
    async throughPooler(databaseUrl) {
      const poolerPort = await freePort()
      writeFileSync(join(folder, 'users.txt'), `"test" "${password}"\n`)
      const lines = [
        ...['[databases]', `* = host=127.0.0.1 port=${port}`],
        ...['[pgbouncer]', 'listen_addr = 127.0.0.1', `listen_port = ${poolerPort}`, 'unix_socket_dir ='],
        ...['auth_type = plain', 'auth_file = users.txt', 'pool_mode = transaction', 'default_pool_size = 3'],
        // So that one client's transactions keep changing their connection.
        'server_round_robin = 1',
      ]
      writeFileSync(join(folder, 'pgbouncer.ini'), `${lines.join('\n')}\n`)
      const pooledUrl = urlOf(poolerPort, new URL(databaseUrl).pathname.slice(1))
      poolers.push(await serve([findServer('pgbouncer') ?? 'pgbouncer', 'pgbouncer.ini'], folder, pooledUrl))
      return pooledUrl
    },
    /** Ends everything, and removes the data. */
    async stop() {
      await Promise.all([...poolers, stopServer].map((stop) => stop('SIGQUIT')))
      process.off('exit', remove)
      remove()
    },
  }
}
