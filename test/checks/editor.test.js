// The editor set-up of docs/testing.md, on TypeScript's own language server.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { createCodeModeTypes } from 'codemode-isolate'

const root = fileURLToPath(new URL('../..', import.meta.url))
const tools = {
  getOrder: { inputSchema: { type: 'object', properties: { id: { type: 'number' } } }, execute() {} },
}

test('an editor takes top-level await and return, and still finds a mistake', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'editor-'))
  t.after(() => rmSync(folder, { recursive: true, force: true }))
  const files = {
    'tsconfig.json': /```json\n([^]*?)```/.exec(readFileSync(join(root, 'docs/testing.md'), 'utf8'))[1],
    'tools.d.ts': createCodeModeTypes({ tools, globals: true }),
    'sound.ts': 'const order = await external_getOrder({ id: 1 })\nconsole.log(order)\nreturn order\n',
    'wrong.ts': 'const order = await external_getOrder({ id: "1" })\nreturn order\n',
  }
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text)
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(root, join(folder, 'node_modules/codemode-isolate'), 'dir')

  // A project's own TypeScript looks for plugins beside itself, which this option stands in for.
  const tsserver = createRequire(import.meta.url).resolve('typescript/lib/tsserver.js')
  const flags = ['--disableAutomaticTypingAcquisition', '--pluginProbeLocations', folder]
  const server = spawn(process.execPath, [tsserver, ...flags], { stdio: ['pipe', 'pipe', 'inherit'] })
  t.after(() => server.kill())
  for (const name of ['sound.ts', 'wrong.ts'])
    for (const command of ['open', 'semanticDiagnosticsSync'])
      server.stdin.write(
        `${JSON.stringify({ type: 'request', command, arguments: { file: join(folder, name) } })}\n`,
      )

  const codes = []
  for await (const line of createInterface(server.stdout)) {
    const { command, body } = line.startsWith('{') ? JSON.parse(line) : {}
    if (command === 'semanticDiagnosticsSync' && codes.push(body.map(({ code }) => code)) === 2) break
  }
  assert.deepEqual(codes, [[], [2322]])
})
