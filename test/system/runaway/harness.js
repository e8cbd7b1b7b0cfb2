// Runs one runaway program in a child that is killed at 1.2 GB, or after 6 s without an answer, and reports
// what it did to its host. Linux only: it reads /proc.
import { fork } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

const MB = 1024 * 1024
const KILL_BYTES = 1200 * MB
const KILL_MS = 6000
/** No runaway is loose yet. */
const SET_UP_MS = 30_000
const PAGE_BYTES = 4096
const MS_PER_TICK = 10
export const MAX_GROWTH_MB = 256
const QUIET_AFTER_MS = 500
const QUIET_WINDOW_MS = 200

const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), 'utf8'))
export const corpusCases = readJson('../../support/corpus/runaway.json')
export const moreCases = readJson('../../support/corpus/runaway-more.json')

function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, 'utf8')
  } catch {
    return ''
  }
}

/** The fields of /proc/PID/stat that follow the name. */
const statFields = (pid) => readProc(`${pid}/stat`).split(') ').at(-1).split(' ')

let parents = new Map()

/** The process and all its descendants. */
export function processTree(root) {
  const pids = readdirSync('/proc').map(Number).filter(Boolean)
  parents = new Map(pids.map((pid) => [pid, parents.get(pid) ?? Number(statFields(pid)[1])]))
  const below = (pid) => [pid, ...pids.filter((other) => parents.get(other) === pid).flatMap(below)]
  return below(root)
}

/** The pages of files count once: every process here maps the same ones, mostly Node's binary. */
function residentBytes(pid) {
  let [own, ofFiles] = [0, 0]
  for (const member of processTree(pid)) {
    const [, resident = 0, shared = 0] = readProc(`${member}/statm`).split(' ').map(Number)
    own += resident - shared
    ofFiles = Math.max(ofFiles, shared)
  }
  return (own + ofFiles) * PAGE_BYTES
}

const total = (pid, measure) => processTree(pid).reduce((sum, member) => sum + (measure(member) || 0), 0)
const cpuMs = (pid) =>
  total(pid, (member) => {
    const fields = statFields(member)
    return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK
  })

/**
 * @param {string} engine 'isolate', 'process', 'quickjs', or the URL of a module whose default export takes
 *   `{ memoryLimitMb, timeout, echo }` and resolves to `(code) => Promise<outcome>`.
 * @param {{ program: string, maySucceed?: boolean }} runaway
 * @param {{ timeout?: number, bystanders?: boolean, neighbours?: number, observe?: boolean, lingerMs?: number }} [options]
 *   `bystanders` runs good programs beside it, `neighbours` more wait for a tool in its helper meanwhile,
 *   `observe` measures CPU use half a second after the answer, and
 *   `lingerMs` waits that long after the answer before asking whether the host is alive.
 */
export async function runRunaway(engine, runaway, options = {}) {
  const { timeout = 1000, bystanders = false, neighbours = 0, observe = false, lingerMs = 0 } = options
  const child = fork(new URL('./probe.js', import.meta.url), {
    execArgv: engine === 'process' || engine === 'quickjs' ? [] : ['--no-node-snapshot'],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  })
  let stderr = ''
  child.stderr.on('data', (chunk) => (stderr = `${stderr}${chunk}`.slice(0, 2000)))
  const exited = new Promise((resolve) => child.once('exit', (code, signal) => resolve(signal ?? code)))

  let killedFor
  function kill(reason) {
    killedFor ??= reason
    for (const pid of processTree(child.pid)) {
      try {
        process.kill(pid, 'SIGKILL')
      } catch {
        // It has ended by itself meanwhile.
      }
    }
  }

  async function ask(message, withinMs = KILL_MS) {
    const patience = setTimeout(kill, withinMs, 'time')
    const answer = new Promise((resolve) => child.once('message', resolve))
    child.send(message, () => {})
    const reply = await Promise.race([answer, exited.then(() => undefined)])
    clearTimeout(patience)
    return reply
  }

  await ask({ step: 'open', engine, timeout, neighbours }, SET_UP_MS)
  const restingBytes = residentBytes(child.pid)
  let peakBytes = restingBytes
  const watch = setInterval(() => {
    peakBytes = Math.max(peakBytes, residentBytes(child.pid))
    if (peakBytes > KILL_BYTES) kill('memory')
  }, 10)

  const answer = await ask({ step: 'run', program: runaway.program, bystanders })
  const answeredAt = performance.now()
  let stillBusy
  if (answer && observe) {
    await sleep(QUIET_AFTER_MS)
    const before = cpuMs(child.pid)
    await sleep(QUIET_WINDOW_MS)
    stillBusy = cpuMs(child.pid) - before > QUIET_WINDOW_MS / 4
  }
  if (answer) await Promise.race([sleep(Math.max(0, answeredAt + lingerMs - performance.now())), exited])
  const after = answer && (await ask({ step: 'next' }))

  // A host that was left with a lost thread must still be able to exit.
  const patience = setTimeout(kill, KILL_MS, 'not exiting')
  if (child.connected) child.disconnect()
  const exit = await exited
  clearTimeout(patience)
  clearInterval(watch)

  const growthMb = Math.round((peakBytes - restingBytes) / MB)
  return { ...answer, ...after, alive: after !== undefined, stillBusy, growthMb, exit, killedFor, stderr }
}

/** Why a report from an observed run does not count as contained. Empty when it does. */
export function breaches(report, runaway) {
  if (!report.alive)
    return [report.killedFor ? `killed for ${report.killedFor}` : `host died (${report.exit})`]
  return [
    report.outcome.success && !runaway.maySucceed && 'succeeded',
    report.answerMs > 1500 && `answered after ${Math.round(report.answerMs)} ms`,
    report.growthMb > MAX_GROWTH_MB && `grew by ${report.growthMb} MB`,
    report.stallMs >= 100 && `stalled the loop for ${Math.round(report.stallMs)} ms`,
    report.harmedNeighbours.length > 0 && `harmed ${report.harmedNeighbours.length} neighbours`,
    report.stillBusy && 'left a core busy',
  ].filter(Boolean)
}
