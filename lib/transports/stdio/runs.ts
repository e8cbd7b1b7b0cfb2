// Runs in a sandbox: the core on the host, the runner over there. The stdio and E2B transports share all of it.
import { MAX_TIMER_MS, MIB } from '../../base/limits.js'
import { checkOptionNames, integerOption } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { FrameType, Stop } from '../../core/frames.js'
import { loadCore } from '../../core/load.js'
import { guestModules, guestRuntime } from '../../embedded/guest.js'
import { runner } from '../../embedded/runner.js'
import type { RunnerSetup } from '../../realms/runner/protocol.js'
import type { TransportRunOptions } from '../contract.js'
import { HostRun } from '../host-run.js'
import { HostedCore } from '../hosted-core.js'
import { prepareOffThread } from '../preparer-threads.js'
import { messageOf } from './exit.js'
import type { Launcher } from './launch.js'
import { atMost, RunnerProcess } from './runner-process.js'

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

const { GUEST_CALL, GUEST_LOG, GUEST_WARN, GUEST_IDLE, GUEST_RESULT, GUEST_ERROR, STOP } = FrameType
const RUNNER_FRAMES = [GUEST_CALL, GUEST_LOG, GUEST_WARN, GUEST_IDLE, GUEST_RESULT, GUEST_ERROR, STOP]

/** These stand in for globals that Node has, and would be over half of every upload. */
const NOT_FOR_NODE = ['abort', 'base64', 'buffer', 'clone', 'system', 'text', 'url']
const nodeModules = Object.fromEntries(
  Object.entries(guestModules).filter(([name]) => !NOT_FOR_NODE.includes(name)),
)

const scriptFor = (setup: RunnerSetup): string => `${runner}(${JSON.stringify(setup)})`

/** One transport's runs. */
export class SandboxRuns {
  readonly traits: TransportTraits
  private readonly memoryLimitMb: number
  /** Until a run's sandbox has been cleared up. */
  private readonly live = new Map<HostRun, Promise<void>>()

  constructor(owner: string, options: SandboxTransportOptions) {
    checkOptionNames(owner, options, ['memoryLimitMb'])
    this.memoryLimitMb = integerOption(owner, 'memoryLimitMb', options.memoryLimitMb, MEMORY_LIMIT_MB)
    this.traits = { engine: 'node', memoryLimitMb: this.memoryLimitMb }
  }

  async run(options: TransportRunOptions, launcher: Launcher): Promise<CodeModeOutcome> {
    const run = new HostRun(options)
    const memoryBytes = this.memoryLimitMb * MIB
    const core = new HostedCore(loadCore(), run, { memoryBytes, reply: (frame) => child.send(frame) })
    if (run.ended) return run.outcome

    const textCaps = Object.fromEntries(RUNNER_FRAMES.map((type) => [type, core.textCap(type)]))
    const child: RunnerProcess = new RunnerProcess(launcher, this.memoryLimitMb, {
      textCaps,
      onFrame: ({ type, id, detail, text }) => core.feed(type, id, detail, text),
      onFailure: (reason, cause) => run.stop(reason, cause),
    })
    const cleared = new Promise<void>((resolve) => (run.onEnd = () => resolve(child.end())))
    this.live.set(run, cleared)
    void cleared.then(() => this.live.delete(run))

    const { cpuTimeMs, maxLogLines, maxLogBytes } = run.limits
    const leaseMs = launcher.isLocal ? 0 : Math.min(run.timeout + LEASE_MARGIN_MS, MAX_TIMER_MS)
    const script = prepareOffThread(options.program, child.signal).then((program) =>
      scriptFor({
        watch: { token: child.token, cpuTimeMs, memoryBytes, leaseMs },
        guestRuntime,
        guestModules: nodeModules,
        program,
        toolNames: run.catalog.tools.map(({ name }) => name),
        textCaps,
        maxLogLines,
        maxLogBytes,
      }),
    )
    script.catch((error: unknown) =>
      run.stop(Stop.ENGINE, `the program could not be prepared: ${messageOf(error)}`),
    )
    child.start(script)

    const outcome = await run.outcome
    if (child.launched) await atMost(CLEAN_UP_WAIT_MS, cleared)
    return outcome
  }

  async close(): Promise<void> {
    const live = [...this.live]
    for (const [run] of live) run.stop(Stop.ABORT, 'the transport was closed')
    await Promise.all(live.map(([, cleared]) => atMost(CLEAN_UP_WAIT_MS, cleared)))
  }
}
