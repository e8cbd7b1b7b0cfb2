// Runs the command as a user does: in a process of its own, with no Node flag.
import { execFile } from 'node:child_process'
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { newClient } from '../support/mcp.js'

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url))
const MAIN = pathOf('../../dist/cli/main.js')

export const nodeServer = (script, ...args) => ({
  command: process.execPath,
  args: [pathOf(script), ...args],
})

/** Returns a function that writes a file into a temporary folder and gives its path. */
export function scratch(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'codemode-cli-')))
  t.after(() => rmSync(folder, { recursive: true }))
  function write(name, content) {
    const path = join(folder, name)
    writeFileSync(path, content.constructor === Object ? JSON.stringify(content) : content)
    return path
  }
  return Object.assign(write, { folder })
}

export function command(args, input = '') {
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [MAIN, ...args], (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    )
    child.stdin.end(input)
  })
}

/** A client of `mcp --config`. */
export async function gateway(t, config, { onElicit, env } = {}) {
  const args = [MAIN, 'mcp', '--config', config]
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: 'pipe' })
  let stderr = ''
  transport.stderr.on('data', (chunk) => (stderr += chunk))
  const client = newClient(onElicit)
  t.after(() => client.close())
  await client.connect(transport)
  return { client, stderr: () => stderr }
}
