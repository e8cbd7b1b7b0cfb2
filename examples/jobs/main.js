// `npm start -- jobs`: one program reminds, sleeps and chases, across two processes. A second stands for a day.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

if (process.argv.length > 2) {
  console.error('The jobs example takes no arguments: npm start -- jobs')
  process.exit(2)
}

const folder = mkdtempSync(join(tmpdir(), 'codemode-jobs-'))
process.on('exit', () => rmSync(folder, { recursive: true, force: true }))

for (const act of ['remind', 'chase']) {
  const script = fileURLToPath(new URL('act.js', import.meta.url))
  // Some versions of Node warn of node:sqlite.
  const args = ['--disable-warning=ExperimentalWarning', script, act, folder]
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' })
  if (status !== 0) process.exit(status ?? 1)
}
console.log()
