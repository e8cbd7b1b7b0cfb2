// A stdio MCP server as a child process. The SDK's own transport ends only the process that it started, which
// for `npx` or a shell is not the server, and it drops the connection on a reply of over 10 MB.
import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, statSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client'
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio'
import spawn from 'cross-spawn'
import { killTree, signal } from '../../base/process-tree.js'
import { NotSent } from '../../sources/mcp/failure.js'
import { unmarkIntegers } from '../../tools/lenient/exact-json.js'
import type { StdioEndpoint } from '../config/server-config.js'

/** Twice this must fit into the 2 s that MCP clients give a server, and so this command, to end. */
const GRACE_MS = 700
const HAS_GROUPS = process.platform !== 'win32'

/** Without these, a server cannot reach anything from behind a company's proxy. */
const NETWORK_SETTING =
  /^((https?|all|no)_proxy|node_(extra_ca_certs|use_(env_proxy|system_ca))|ssl_cert_(file|dir)|(requests|curl)_ca_bundle|uv_native_tls|npm_config_(cafile|(https_|no)?proxy))$/i
/** Far past any reply that a run takes, and well within what a string can hold. */
const MAX_LINE_LENGTH = 2 ** 27

const runningPids = new Set<number>()
process.once('exit', () => runningPids.forEach((pid) => killTree(pid)))

function inheritedEnvironment(): NodeJS.ProcessEnv {
  const network = Object.entries(process.env).filter(([name]) => NETWORK_SETTING.test(name))
  return { ...getDefaultEnvironment(), ...Object.fromEntries(network) }
}

export class ChildTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: JSONRPCMessage) => void
  /** How the process ended, once it has. */
  ending?: string
  private child?: ChildProcess
  private exited?: Promise<void>
  /** It has exited, and all that it wrote has been read. */
  private drained?: Promise<void>

  constructor(
    private readonly name: string,
    private readonly endpoint: StdioEndpoint,
    /** Gives the messages in a line, if it has any. */
    private readonly read: (line: string) => JSONRPCMessage[],
  ) {}

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.endpoint
    if (cwd !== undefined && !existsSync(cwd)) throw new Error(`its cwd, ${cwd}, does not exist`)
    if (cwd !== undefined && !statSync(cwd).isDirectory())
      throw new Error(`its cwd, ${cwd}, is not a directory`)
    const options = {
      cwd,
      env: { ...inheritedEnvironment(), ...env },
      detached: HAS_GROUPS,
      windowsHide: true,
    }
    const child = spawn(command, args, options)
    if (child.pid === undefined) {
      const [error] = (await once(child, 'error')) as [NodeJS.ErrnoException]
      if (error.code === 'EACCES') {
        throw new Error(`"${command}" is not executable. For a script, make its interpreter the "command"`)
      }
      if (error.code !== 'ENOENT') throw error
      const advice = command.includes(' ') ? '. Its arguments belong in "args"' : ''
      throw new Error(`the command "${command}" was not found${advice}`)
    }
    this.child = child
    runningPids.add(child.pid)
    this.exited = new Promise((resolve) => {
      child.once('exit', (code, signalName) => {
        this.ending ??= signalName ? `it was ended by ${signalName}` : `it exited with code ${code}`
        runningPids.delete(child.pid!)
        killTree(child.pid!)
        // Only a daemon that it has started can still hold the pipes open.
        setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), GRACE_MS).unref()
        resolve()
      })
    })
    this.drained = new Promise((resolve) => child.once('close', () => resolve()))
    // A turn later, so that `send` has told which requests never left before the others are given up as lost.
    child.once('close', () => setImmediate(() => this.onclose?.()))
    child.on('error', (error) => this.show(error.message))
    child.stdin!.on('error', () => {}) // The process has gone, which `close` reports.
    createInterface({ input: child.stderr! }).on('line', (line) => this.show(line))
    this.readLines(child)
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const line = `${unmarkIntegers(JSON.stringify(message))}\n`
    const error = await new Promise((resolve) => this.child!.stdin!.write(line, resolve))
    if (!error) return
    // A broken pipe is heard of before the exit, which tells the cause.
    void this.close()
    await this.drained
    // A line that was not written to its end is no message.
    throw new NotSent(`has stopped: ${this.ending}`)
  }

  /** By the protocol's steps: end its input, then SIGTERM, then SIGKILL. */
  async close(): Promise<void> {
    const { child, exited } = this
    if (!child || this.ending) return
    const grace = (): Promise<void> => Promise.race([exited, sleep(GRACE_MS, undefined, { ref: false })])
    child.stdin!.end()
    await grace()
    if (!this.ending && HAS_GROUPS) signal(-child.pid!, 'SIGTERM')
    await grace()
    if (!this.ending) killTree(child.pid!)
  }

  /** Not with readline, which also breaks lines at characters that JSON strings may hold. */
  private readLines(child: ChildProcess): void {
    let unfinished = ''
    child.stdout!.setEncoding('utf8').on('data', (chunk: string) => {
      const lines = chunk.split('\n')
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop()!
      for (const line of lines) this.receive(line)
      if (unfinished.length <= MAX_LINE_LENGTH) return
      unfinished = ''
      this.ending ??= `it wrote a line of over ${MAX_LINE_LENGTH} characters`
      killTree(child.pid!)
    })
    // No reply can come any more, though the process may live on.
    child.stdout!.once('end', () => void this.close())
  }

  private receive(line: string): void {
    const messages = this.read(line)
    if (messages.length === 0) this.show(line.slice(0, 1000)) // A banner or a stray log line.
    for (const message of messages) this.onmessage?.(message)
  }

  private show(line: string): void {
    if (line.trim()) process.stderr.write(`[${this.name}] ${line}\n`)
  }
}
