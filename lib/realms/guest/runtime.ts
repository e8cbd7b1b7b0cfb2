// The guest runtime's entry: one run's life, from start to its result or failure. It is evaluated in every fresh
// isolate, so whatever a plain, successful run can do without belongs in ./modules.
import type { Place, Walk } from '../../values/walk.js'
import type { ProgramFacts } from '../prepare/contract.js'
import { createCalls } from './calls.js'
import { defineConsole } from './console.js'
import type { InstallGuest } from './contract.js'
import { isPlainAtAGlance } from './glance.js'
import { findMissingGlobals, provideGlobals } from './globals.js'
import { installGuards } from './guards.js'
import { builtins, type Kit, type ModuleScript } from './kit.js'
import { watchPromises } from './missing-await.js'
import type { LateValues } from './module-types.js'
import { createRejections } from './rejections.js'
import { toPlain } from './to-plain.js'

const { parse, stringify } = JSON
const { apply } = Reflect
const functionText = Function.prototype.toString

const install: InstallGuest = (port, options) => {
  const modules = { __proto__: null } as Record<string, unknown>
  const warned = { __proto__: null } as Record<string, unknown>
  let stage: 'running' | 'returned' | 'written' | 'ended' = 'running'
  let result: unknown
  let late: LateValues | undefined

  const kit: Kit = {
    port,
    options,
    builtins,
    // Own fields, so that nothing that the program adds to Object.prototype passes for a fact.
    facts: { names: [], probed: undefined, dynamic: undefined, shifts: undefined },
    source: '',
    misuse: undefined,
    timers: undefined,
    load: (name) => (modules[name] ??= (port.load(name) as ModuleScript)(kit)) as never,
    warn(warning) {
      if (!warned[warning]) port.warn(warning)
      warned[warning] = true
    },
    fail,
    stop: (reason, cause) => fail(undefined, () => port.stop(reason, cause)),
  }
  const calls = createCalls(kit)
  const rejections = createRejections()
  const missingGlobals = findMissingGlobals(options)
  defineConsole(kit)
  watchPromises(kit)
  if (options.engine === 'v8') installGuards(kit)

  function fail(thrown: unknown, report = (): void => kit.load('failures').report(thrown)): void {
    if (stage === 'ended') return
    stage = 'ended'
    try {
      report()
    } catch {
      port.fail(bareFailure(thrown))
    }
  }

  async function run(program: () => unknown): Promise<void> {
    try {
      result = await program()
      if (stage === 'running') stage = 'returned'
    } catch (thrown) {
      fail(thrown)
    }
  }

  function awaitInResult(promise: Promise<unknown>, place: Place, walk: Walk): unknown {
    return (late ??= kit.load('values').createLateValues()).add(promise, place, walk)
  }

  function succeed(): void {
    const json = (stringify(result) as string | undefined) ?? ''
    kit.timers?.warnOfLeftovers()
    if (kit.misuse !== undefined) kit.load('failures').warnOfMisuse()
    stage = 'ended'
    port.succeed(json)
  }

  function step(isStalled = options.engine !== 'node'): number {
    if (stage === 'ended') return Infinity
    if (calls.pending === 0) {
      // With nothing left to wait for, a program that has not settled never will, and the rejection is the reason.
      const isOver = stage !== 'running' || (isStalled && !kit.timers?.count)
      const rejection = isOver ? rejections.first() : undefined
      if (rejection !== undefined) {
        fail(rejection.reason, () => kit.load('failures').reportUnhandled(rejection.reason))
        return Infinity
      }
      if (stage === 'returned') {
        stage = 'written'
        if (result !== undefined && !isPlainAtAGlance(result))
          result = toPlain(kit, result, 'the result', awaitInResult)
        if (late !== undefined || calls.pending !== 0) return 0
      }
      if (stage === 'written' && !late?.pending) {
        succeed()
        return Infinity
      }
    }
    return kit.timers === undefined ? Infinity : kit.timers.runNext()
  }

  /** False when preparation refused the program, which ends the run. */
  function acceptFacts(json: string): boolean {
    const { names, probed, dynamic, shifts, warnings, error } = parse(json) as ProgramFacts
    const { facts } = kit
    facts.names = names
    facts.probed = probed
    facts.dynamic = dynamic
    facts.shifts = shifts
    if (warnings !== undefined) for (const warning of warnings) kit.warn(warning)
    if (error !== undefined) fail(error, () => port.fail(stringify(error)))
    return error === undefined
  }

  return {
    start(program, facts) {
      try {
        if (!acceptFacts(facts)) return
        kit.source = apply(functionText, program, [])
        provideGlobals(kit, missingGlobals)
        calls.defineTools()
        void run(program as () => unknown)
      } catch (thrown) {
        fail(thrown)
      }
    },
    failToCompile(error, line, column, facts) {
      try {
        if (acceptFacts(facts)) fail(error, () => kit.load('failures').reportAt(error, line, column))
      } catch (thrown) {
        fail(thrown)
      }
    },
    reply: calls.reply,
    rejected: rejections.add,
    handled: rejections.remove,
    idle(isStalled) {
      try {
        return step(isStalled)
      } catch (thrown) {
        fail(thrown)
        return Infinity
      }
    },
  }
}

/** For when the program has broken what the full explanation needs. */
function bareFailure(thrown: unknown): string {
  try {
    const { name = 'Error', message = thrown } = thrown as Error
    return `{"name":${stringify(`${name}`)},"message":${stringify(`${message as string}`)}}`
  } catch {
    return '{"name":"Error","message":"The program threw a value that cannot be read"}'
  }
}

export default install
