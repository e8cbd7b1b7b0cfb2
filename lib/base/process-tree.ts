// Finds and kills what a process has started. Synchronous, because it also runs while a process exits.
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'

interface ProcessEntry {
  pid: number
  parent: number
  group: number
}

/** A tree that forks while it is being frozen gets this many more looks. */
const MAX_ROUNDS = 8

function run(file: string, args: string[]): string {
  return execFileSync(file, args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    windowsHide: true,
  })
}

function listProcesses(): ProcessEntry[] {
  const rows =
    process.platform === 'linux'
      ? readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? readStat(name) : []))
      : run('ps', ['-A', '-o', 'pid=,ppid=,pgid=']).trim().split('\n')
  return rows.map((row) => {
    const [pid = 0, parent = 0, group = 0] = row.trim().split(/\s+/, 3).map(Number)
    return { pid, parent, group }
  })
}

/** "pid parent group …", or nothing when the process has just ended. */
function readStat(pid: string): string[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
    // The name before the state may itself hold spaces and brackets.
    return [`${pid} ${stat.slice(stat.lastIndexOf(')') + 4)}`]
  } catch {
    return []
  }
}

/** `root`, its descendants, and the members of every group that one of them leads, which covers orphans. */
function treeOf(root: number, processes: ProcessEntry[]): Set<number> {
  const tree = new Set([root])
  for (const member of tree) {
    for (const { pid, parent, group } of processes) if (parent === member || group === member) tree.add(pid)
  }
  return tree
}

/** False when the process has ended already. A negative `pid` names a group. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name)
  } catch {
    return false
  }
}

/**
 * Kills the tree of `root`, apart from this process and its ancestors. Out of reach is only a daemon: a
 * process that has both left its group and lost its parent.
 */
export function killTree(root: number): void {
  const frozen = new Set<number>()
  try {
    if (process.platform === 'win32') {
      // Node's own children are in a job object, which ends with this process.
      if (root !== process.pid) run('taskkill', ['/T', '/F', '/PID', String(root)])
      return
    }
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const processes = listProcesses()
      const spared = new Set([process.pid])
      for (const own of spared) spared.add(processes.find(({ pid }) => pid === own)?.parent ?? own)
      const tree = treeOf(root, processes)
      const before = frozen.size
      for (const { pid } of processes) {
        if (!tree.has(pid) || spared.has(pid) || frozen.has(pid)) continue
        // Frozen first: once it is killed, its children pass to another parent and are lost.
        if (signal(pid, 'SIGSTOP')) frozen.add(pid)
      }
      if (frozen.size === before) break
    }
  } catch {
    // No process table here. The sandbox's own kill still takes the process group.
  } finally {
    for (const pid of frozen) signal(pid, 'SIGKILL')
  }
}

/** The leader of this process's group if its command line holds `token`, and so was started for it alone. */
export function ownGroupLeader(token: string): number | undefined {
  try {
    if (process.platform === 'linux') {
      const leader = Number(readStat('self')[0]?.split(' ')[2])
      return readFileSync(`/proc/${leader}/cmdline`, 'utf8').includes(token) ? leader : undefined
    }
    const leader = run('ps', ['-o', 'pgid=', '-p', String(process.pid)]).trim()
    return run('ps', ['-ww', '-o', 'command=', '-p', leader]).includes(token) ? Number(leader) : undefined
  } catch {
    return undefined
  }
}
