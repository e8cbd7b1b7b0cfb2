// Runs a module's text as a Node process of its own, from the repository's root.
import { execFile } from 'node:child_process'

const root = new URL('../..', import.meta.url)
/** Ample on a busy machine, and less than a run's timeout, whose timer must keep no script alive. */
const PATIENCE_MS = 20_000

/** Resolves to `{ exit, stdout, stderr }`. A script that does not end by itself is killed, and `exit` says so. */
export function runScript(
  source,
  { flags = ['--no-node-snapshot'], env = {}, onStart, killMs = PATIENCE_MS } = {},
) {
  return new Promise((resolve) => {
    const options = {
      cwd: root,
      env: { ...process.env, NODE_OPTIONS: '', ...env },
      timeout: killMs,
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

/** For a script that lets a runaway loose, which is not given long. */
export const runRunawayScript = (source, options) => runScript(source, { ...options, killMs: 6000 })
