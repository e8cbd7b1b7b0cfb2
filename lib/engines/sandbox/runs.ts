// Runs in a sandbox: the gate on the host, the runner over there. The stdio and E2B transports share all of it.
import { MAX_TIMER_MS, MIB } from '../../base/limits.js'
import { checkOptionNames, integerOption } from '../../base/options.js'
import { regionOf } from '../../base/region.js'
import type { TransportTraits } from '../../base/traits.js'
import { FrameType, Stop } from '../../core/frames.js'
import { runner } from '../../embedded/runner.js'
import type { PreparedProgram, ProgramFacts } from '../../realms/prepare/contract.js'
import type { RunnerSetup } from '../../realms/runner/protocol.js'
import { CLOSED } from '../contract.js'
import { limitDepth } from '../depth.js'
import { prepareOffThread } from '../preparer-threads.js'
import type { Launcher } from './launch.js'
import { atMost, RunnerProcess } from './runner-process.js'
import { messageOf } from '../../base/objects.js'
import type { Run } from '../../run/run.js'
import { HostedGate } from '../hosted-gate.js'
import { callableNames } from '../../core/catalog.js'

export interface SandboxTransportOptions {
  /** The heap of the sandbox's Node, and what the host holds for a run's calls. Default 512. */
  memoryLimitMb?: number
}

/** Node itself needs a part of it, so both figures are higher than for an isolate. */
const MEMORY_LIMIT_MB = { fallback: 512, min: 16, max: 65_536 }
/** The answer waits for the runner's tree and files to go, but not for a sandbox that hangs. */
const CLEAN_UP_WAIT_MS = 1_000
/** On top of the timeout, so that a host whose event loop is blocked for a while loses no run by it. */
const LEASE_MARGIN_MS = 15_000

const RUNNER_FRAMES = Object.entries(FrameType).flatMap(([name, type]) =>
  /^(GUEST_|STOP$)/.test(name) ? type : [],
)

/** These stand in for globals that Node has, and would be over half of every upload. */
const NOT_FOR_NODE = ['abort', 'base64', 'buffer', 'clone', 'intl', 'streams', 'text', 'url']
/** These are large too, and go only with a program that may use them. */
const ON_MENTION: Record<string, RegExp | undefined> = {
  compression: /ompressionStream/,
  csv: /Csv/,
  decoder: /parse(?:Csv|Xml|Yaml)|unzip/,
  digest: /digest/,
  temporal: /Temporal/,
  xml: /parseXml/,
  yaml: /parseYaml/,
  zip: /unzip/,
}

function modulesFor(
  { code, facts }: PreparedProgram,
  guestModules: RunnerSetup['guestModules'],
): Record<string, string> {
  const { dynamic } = JSON.parse(facts) as ProgramFacts
  const isNeeded = (name: string): boolean =>
    !NOT_FOR_NODE.includes(name) && (dynamic || (ON_MENTION[name]?.test(code) ?? true))
  return Object.fromEntries(Object.entries(guestModules).filter(([name]) => isNeeded(name)))
}

const scriptFor = (setup: RunnerSetup): string => `${runner}(${JSON.stringify(setup)})`

/** One transport's runs. */
export class SandboxRuns {
  readonly traits: TransportTraits
  private readonly memoryLimitMb: number
  /** Until a run's sandbox has been cleared up. */
  private readonly live = new Map<Run, Promise<void>>()

  constructor(owner: string, options: SandboxTransportOptions) {
    checkOptionNames(owner, options, ['memoryLimitMb'])
    this.memoryLimitMb = integerOption(owner, 'memoryLimitMb', options.memoryLimitMb, MEMORY_LIMIT_MB)
    this.traits = { engine: 'node', memoryLimitMb: this.memoryLimitMb, takesRegion: true }
  }

  async carry(run: Run, launcher: Launcher): Promise<void> {
    const memoryBytes = this.memoryLimitMb * MIB
    limitDepth(run)
    if (run.ended) return

    const gate = new HostedGate(run, (event) => child.send(event))
    const textCaps = Object.fromEntries(RUNNER_FRAMES.map((type) => [type, gate.textCap(type)]))
    const child: RunnerProcess = new RunnerProcess(launcher, this.memoryLimitMb, {
      textCaps,
      onFrame: ({ type, id, detail, text }) => gate.feed(type, id, detail, text),
      onFailure: (reason, cause) => run.stop(reason, cause),
    })
    const cleared = new Promise<void>((resolve) => (run.onEnd = () => resolve(child.end())))
    this.live.set(run, cleared)
    void cleared.then(() => this.live.delete(run))

    const { cpuTimeMs, maxLogLines, maxLogBytes } = run.request.limits
    const leaseMs = launcher.isLocal ? 0 : Math.min(run.request.timeout + LEASE_MARGIN_MS, MAX_TIMER_MS)
    const parts = Promise.all([
      prepareOffThread(run.request.program, child.signal),
      import('../../embedded/guest.js'),
    ])
    const script = parts.then(([program, { guestRuntime, guestModules }]) =>
      scriptFor({
        watch: { token: child.token, cpuTimeMs, memoryBytes, leaseMs },
        guestRuntime,
        guestModules: modulesFor(program, guestModules),
        program,
        toolNames: callableNames(run.plan.catalog.tools),
        // Only a local sandbox takes its zone from the machine, which may be another at a resume. None takes its locale.
        timeZone: launcher.isLocal ? regionOf(run.request.region).timeZone : undefined,
        textCaps,
        maxLogLines,
        maxLogBytes,
      }),
    )
    script.catch((error: unknown) =>
      run.stop(Stop.ENGINE, `the program could not be prepared: ${messageOf(error)}`),
    )
    child.start(script)
    gate.attach(true)

    await run.outcome
    if (child.launched) await atMost(CLEAN_UP_WAIT_MS, cleared)
  }

  async close(): Promise<void> {
    const live = [...this.live]
    for (const [run] of live) run.interrupt(CLOSED)
    await Promise.all(live.map(([, cleared]) => atMost(CLEAN_UP_WAIT_MS, cleared)))
  }
}
