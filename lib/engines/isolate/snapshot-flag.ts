import { readFileSync } from 'node:fs'

/** Node reads NODE_OPTIONS once, as it starts. Only Linux keeps that value; elsewhere the earliest that we see must do. */
function optionsAtStart(): string {
  try {
    const given = /(?:^|\0)NODE_OPTIONS=([^\0]*)/.exec(readFileSync('/proc/self/environ', 'utf8'))?.[1]
    if (given !== undefined || !process.execArgv.some((flag) => flag.startsWith('--env-file')))
      return given ?? ''
  } catch {
    // Another system, or the permission model.
  }
  return process.env.NODE_OPTIONS ?? ''
}

const flags = [...optionsAtStart().split(/\s+/), ...process.execArgv]

/** Whether Node was started with `--no-node-snapshot`, without which a second kind of isolate may crash it. */
export function hasSnapshotFlag(): boolean {
  const last = flags.findLast((flag) => /^"?--(no[-_])?node[-_]snapshot"?$/.test(flag))
  return last !== undefined && /--no[-_]/.test(last)
}
