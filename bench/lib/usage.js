// What a process and its descendants use, from /proc.
import { readdirSync, readFileSync } from 'node:fs'
import { harness } from './runaway-harness.js'

export const HAS_PROC = process.platform === 'linux'
const MS_PER_TICK = 10

/**
 * Processes and threads may end while they are being read, and then count as nothing.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} measure
 */
function total(items, measure) {
  let sum = 0
  for (const item of items) {
    try {
      sum += measure(item)
    } catch (error) {
      const { code = '' } = /** @type {NodeJS.ErrnoException} */ (error)
      if (!['ENOENT', 'ESRCH'].includes(code)) throw error
    }
  }
  return sum
}

/** @param {string} path */
const readProc = (path) => readFileSync(`/proc/${path}`, 'utf8')

/** The time for which a hypervisor has kept this machine's cores waiting, summed over them. Zero without /proc. */
export const stolenMs = () => (HAS_PROC ? Number(readProc('stat').split(/\s+/)[8]) * MS_PER_TICK : 0)

/**
 * The CPU time of the descendants, living and reaped, in steps of 10 ms. Zero without /proc.
 * @param {number} root
 */
export function childCpuMs(root) {
  return total(HAS_PROC ? harness.processTree(root) : [], (pid) => {
    const stat = readProc(`${pid}/stat`)
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    const [user, system, reapedUser, reapedSystem] = fields.slice(11, 15).map(Number)
    return (reapedUser + reapedSystem + (pid === root ? 0 : user + system)) * MS_PER_TICK
  })
}

/**
 * The exact CPU time of each living thread, by its id.
 * @param {number} root
 */
export function threadCpuMs(root) {
  /** @type {Map<string, number>} */
  const times = new Map()
  total(harness.processTree(root), (pid) =>
    total(readdirSync(`/proc/${pid}/task`), (thread) => {
      return times.set(thread, parseInt(readProc(`${pid}/task/${thread}/schedstat`)) / 1e6).size
    }),
  )
  return times
}

/**
 * @typedef {object} Usage
 * @property {number} memoryMb Resident and anonymous, so that Node's binary is not counted once for each process.
 * @property {number} threads
 * @property {number} descriptors
 * @property {number} processes
 */

/**
 * @param {number} root
 * @returns {Usage}
 */
export function usageOf(root) {
  const pids = harness.processTree(root)
  /** @param {RegExp} field */
  const status = (field) => total(pids, (pid) => Number(field.exec(readProc(`${pid}/status`))?.[1] ?? 0))
  return {
    memoryMb: status(/^RssAnon:\s*(\d+)/m) / 1024,
    threads: status(/^Threads:\s*(\d+)/m),
    descriptors: total(pids, (pid) => readdirSync(`/proc/${pid}/fd`).length),
    processes: pids.length,
  }
}
