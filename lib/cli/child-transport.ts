// A stdio MCP server as a child process. The SDK's own transport ends only the process that it started, which
// for `npx` or a shell is not the server, and it drops the connection on a reply of over 10 MB.
import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, statSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js'
import { deserializeMessage, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js'
import spawn from 'cross-spawn'
import { killTree, signal } from '../base/process-tree.js'
import type { StdioEndpoint } from './server-config.js'

/** Twice this must fit into the 2 s that MCP clients give a server, and so this command, to end. */
const GRACE_MS = 700
const HAS_GROUPS = process.platform !== 'win32'

export class ChildTransport implements Transport {
  onclose?: () => void
  onmessage?: (message: JSONRPCMessage) => void
  /** How the process ended, once it has. */
  ending?: string
  private child?: ChildProcess
  private exited?: Promise<void>

  constructor(
    private readonly name: string,
    private readonly endpoint: StdioEndpoint,
  ) {}

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.endpoint
    if (cwd !== undefined && !existsSync(cwd)) throw new Error(`its cwd, ${cwd}, does not exist`)
    if (cwd !== undefined && !statSync(cwd).isDirectory())
      throw new Error(`its cwd, ${cwd}, is not a directory`)
    const options = {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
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
    const killRemains = (): void => killTree(child.pid!)
    process.once('exit', killRemains)
    this.exited = new Promise((resolve) => {
      child.once('exit', (code, signalName) => {
        this.ending = signalName ? `it was ended by ${signalName}` : `it exited with code ${code}`
        process.off('exit', killRemains)
        killRemains()
        resolve()
      })
    })
    child.once('close', () => this.onclose?.())
    child.on('error', (error) => this.show(error.message))
    child.stdin!.on('error', () => {}) // The process has gone, which `close` reports.
    createInterface({ input: child.stderr! }).on('line', (line) => this.show(line))
    this.readLines(child)
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve) => this.child!.stdin!.write(serializeMessage(message), () => resolve()))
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
    })
  }

  private receive(line: string): void {
    let message: JSONRPCMessage
    try {
      message = deserializeMessage(line)
    } catch {
      return this.show(line.slice(0, 1000)) // A banner or a stray log line.
    }
    this.onmessage?.(message)
  }

  private show(line: string): void {
    if (line.trim()) process.stderr.write(`[${this.name}] ${line}\n`)
  }
}
