// `npm run soak`: many mixed runs must lose no answer and leak nothing. See bench/README.md.
import { IsolatedVmCodeModeTransport, ProcessCodeModeTransport } from 'codemode-isolate'
import { oneOf, progress, readFlags, refuse, wholeNumber } from './lib/command.js'
import { HAS_PROC } from './lib/usage.js'
import { asText, count } from './report/format.js'
import { READINGS, soak } from './soak/run.js'
import { judge, V8_LEAK_BYTES } from './soak/verdict.js'

const FAULTS_SHOWN = 10
/** Small, so that the runs that exhaust it are quick. */
const memoryLimitMb = 16

const HELP = `Usage: npm run soak -- [options]

  --runs N          Default 100000.
  --transport NAME  process (the default) or isolate.
  --at-once N       Runs under way at once. Default 8.
  --kill-every N    A helper is killed at random, about once in this many runs. Default 500; 0 for never.`

const flags = readFlags(
  {
    runs: { type: 'string', default: '100000' },
    transport: { type: 'string', default: 'process' },
    'kill-every': { type: 'string', default: '500' },
    'at-once': { type: 'string', default: '8' },
  },
  HELP,
)
const runs = wholeNumber('runs', flags.runs, READINGS)
const atOnce = wholeNumber('at-once', flags['at-once'], 1)
const name = oneOf('transport', flags.transport, ['isolate', 'process'])
const killEvery = wholeNumber('kill-every', flags['kill-every'], 0)
if (!HAS_PROC) refuse('The soak reads /proc, so it needs Linux.')

const transport =
  name === 'isolate'
    ? new IsolatedVmCodeModeTransport({ memoryLimitMb })
    : new ProcessCodeModeTransport({ memoryLimitMb })

/** @param {import('./soak/run.js').Reading} reading */
function onReading({ runs, memoryMb, heapMb, threads, descriptors, processes }) {
  progress(
    `  ${count(runs)} runs, ${count(process.uptime())} s: ${count(memoryMb)} MB, heap ${heapMb.toFixed(1)} MB, ` +
      `${threads} threads, ${descriptors} descriptors, ${processes - 1} helpers`,
  )
}

progress(`${count(runs)} mixed runs on the ${name} transport, ${atOnce} at once, on Node ${process.version}`)
const { faults, readings, kills } = await soak({ transport, runs, atOnce, killEvery, onReading })

const verdicts = judge(readings)
const rows = verdicts.map(({ name, key, early, late, allowed, flat }) => [
  name,
  ...[early, late, allowed].map((value) => value.toFixed(key.endsWith('Mb') ? 1 : 0)),
  flat ? 'flat' : 'GROWING',
])
const columns = ['Resource', 'Early', 'Late', 'May grow by', 'Verdict']
console.log(`\n${asText({ id: 'soak', title: 'Resources, helpers included', columns, rows })}\n`)
if (V8_LEAK_BYTES > 0) {
  console.log(
    `This Node's V8 keeps ${V8_LEAK_BYTES} bytes of every isolate. The memory's allowance includes them.\n`,
  )
}

for (const { n, kind, code, got } of faults.slice(0, FAULTS_SHOWN)) {
  console.log(`Run ${n} (${kind})\n  program: ${code}\n  got: ${got}\n`)
}
if (transport instanceof ProcessCodeModeTransport)
  console.log(
    `${count(kills)} helpers were killed, and runs went on in another ${count(transport.stats().moved)} times.`,
  )
const growing = verdicts.filter(({ flat }) => !flat).map(({ name }) => name)
const passed = faults.length === 0 && growing.length === 0
console.log(
  `${passed ? 'Passed' : 'FAILED'}: ${count(runs - faults.length)} of ${count(runs)} answers were right. ` +
    (growing.length > 0 ? `Growing: ${growing.join(', ')}.` : 'Nothing has grown past its allowance.'),
)
process.exitCode = passed ? 0 : 1
await transport.close()
