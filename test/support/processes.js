import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'

/** Empty for a process that is gone. A minimal Linux has no `ps`. */
function stateOf(pid) {
  if (process.platform !== 'linux')
    return spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim()
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return ''
    throw error
  }
}

/** Zombies do not count: in a container, nothing may ever collect them. */
export const isRunning = (pid) => /^[^ZX]/.test(stateOf(pid))
