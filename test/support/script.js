// Runs a module's text as a Node process of its own, from the repository's root.
import { execFile } from 'node:child_process'

const root = new URL('../..', import.meta.url)

/** Resolves to `{ exit, stdout, stderr }`. A script that does not end by itself is killed, and `exit` says so. */
export function runScript(source, { flags = ['--no-node-snapshot'], env = {}, onStart } = {}) {
  return new Promise((resolve) => {
    const options = {
      cwd: root,
      env: { ...process.env, NODE_OPTIONS: '', ...env },
      timeout: 6000,
      killSignal: 'SIGKILL',
    }
    const child = execFile(
      process.execPath,
      [...flags, '--input-type=module', '--eval', source],
      options,
      (error, stdout, stderr) =>
        resolve({ exit: error ? (error.signal ?? error.code) : 0, stdout: stdout.trim(), stderr }),
    )
    onStart?.(child)
  })
}
