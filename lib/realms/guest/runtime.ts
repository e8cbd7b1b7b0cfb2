// The guest runtime's entry: one run's life, from start to its result or failure. It is evaluated in every fresh
// isolate, so whatever a plain, successful run can do without belongs in ./modules.
import type { Place, Walk } from '../../values/walk.js'
import { READ_INPUT } from '../../base/programs.js'
import { FactsKind, type ProgramFacts } from '../prepare/contract.js'
import { FrameType } from '../../core/frames.js'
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
const { floor } = Math
/** `timeStamp` is an event's. */
const CLOCK_NAMES = ['Date', 'performance', 'Temporal', 'timeStamp']
const functionText = Function.prototype.toString

const install: InstallGuest = (port, options) => {
  const modules = { __proto__: null } as Record<string, unknown>
  const warned = { __proto__: null } as Record<string, unknown>
  let stage: 'loaded' | 'running' | 'returned' | 'written' | 'ended' = 'loaded'
  let program: () => unknown
  let nextReadings = ''
  let result: unknown
  let late: LateValues | undefined

  const kit: Kit = {
    port,
    options,
    builtins,
    // Own fields, so that nothing that the program adds to Object.prototype passes for a fact.
    facts: {
      names: [],
      probed: undefined,
      dynamic: undefined,
      shifts: undefined,
      parsers: undefined,
      stringifies: undefined,
      catches: undefined,
    },
    source: '',
    mentions: (word) => kit.facts.dynamic === true || kit.source.includes(word),
    misuse: undefined,
    lostText: undefined,
    standIns: undefined,
    timers: undefined,
    clock: undefined,
    turn: { number: 0, stream: 0, readings: '' },
    seed: '',
    now: () => floor(kit.load('clock').read()),
    load: (name) => (modules[name] ??= (port.load(name) as ModuleScript)(kit)) as never,
    warn(warning) {
      if (!warned[warning]) port.send(FrameType.GUEST_WARN, 0, 0, warning)
      warned[warning] = true
    },
    fail,
    stop: (reason, cause) => fail(undefined, () => port.send(FrameType.STOP, 0, reason, cause)),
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
      port.send(FrameType.GUEST_ERROR, 0, 0, bareFailure(thrown))
    }
  }

  async function run(hasInput: boolean): Promise<void> {
    try {
      if (hasInput) await calls.readInput()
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
    if (kit.facts.catches !== undefined) kit.load('caught').warnOfHidden(json)
    if (kit.misuse !== undefined) kit.load('failures').warnOfMisuse()
    stage = 'ended'
    port.send(FrameType.GUEST_RESULT, 0, 0, json)
  }

  /** Returns whether it has done something after which microtasks must drain. */
  function finishIfOver(isStalled: boolean): boolean {
    // With nothing left to wait for, a program that has not settled never will, and the rejection is the reason.
    const isOver = stage !== 'running' || (isStalled && !kit.timers?.count && calls.listening === 0)
    const rejection = isOver ? rejections.first() : undefined
    if (rejection !== undefined) {
      fail(rejection.reason, () => kit.load('failures').reportUnhandled(rejection.reason))
      return false
    }
    if (stage === 'returned') {
      stage = 'written'
      // Before the result is written, which uses every field in it.
      kit.standIns?.warnOfTests()
      if (result !== undefined && !isPlainAtAGlance(result))
        result = toPlain(kit, result, 'the result', awaitInResult)
      if (late !== undefined || calls.pending !== calls.listening) return true
    }
    if (stage === 'written' && !late?.pending) succeed()
    return false
  }

  function start(text: string): void {
    const [seed = '', ...builtinNames] = text.split(' ')
    const { mentions } = kit
    stage = 'running'
    kit.seed = seed
    if (options.engine === 'node') kit.load('node')
    else {
      if (CLOCK_NAMES.some(mentions)) kit.load('clock')
      if (mentions('random')) kit.load('random')
    }
    provideGlobals(kit, missingGlobals)
    calls.defineTools(builtinNames.filter(mentions))
    if (kit.facts.parsers !== undefined) kit.load('parsed')
    if (kit.facts.stringifies) kit.load('lost-text')
    if (kit.facts.catches !== undefined) kit.load('caught')
    void run(builtinNames.includes(READ_INPUT))
  }

  function sayIdle(): void {
    port.send(FrameType.GUEST_IDLE, kit.turn.number, 0, '')
  }

  function step(isStalled = options.engine !== 'node'): boolean {
    if (
      stage !== 'loaded' &&
      stage !== 'ended' &&
      calls.pending === calls.listening &&
      finishIfOver(isStalled)
    )
      return true
    if (stage === 'ended') return false
    kit.clock?.flush()
    if (kit.timers?.announce()) sayIdle()
    for (let event = port.nextEvent(); event !== undefined; event = port.nextEvent()) {
      const { 0: type, 1: id, 2: stream, 3: text } = event
      if (type === FrameType.EVENT_SYNC) sayIdle()
      else if (type === FrameType.EVENT_CLOCK) nextReadings = text
      else {
        kit.turn = { number: kit.turn.number + 1, stream, readings: nextReadings }
        nextReadings = ''
        if (type === FrameType.EVENT_START) start(text)
        else if (type === FrameType.EVENT_TIMER) kit.timers?.fire(id)
        else calls.reply(id, type === FrameType.EVENT_RESULT, text)
        return true
      }
    }
    return false
  }

  /** False when preparation refused the program, which ends the run. */
  function acceptFacts(json: string): boolean {
    const { names, probed, dynamic, shifts, parsers, stringifies, catches, warnings, error } = parse(
      json,
    ) as ProgramFacts
    const { facts } = kit
    facts.names = names
    facts.probed = probed
    facts.dynamic = dynamic
    facts.shifts = shifts
    facts.parsers = parsers
    facts.stringifies = stringifies
    facts.catches = catches
    if (warnings !== undefined) for (const warning of warnings) kit.warn(warning)
    if (error !== undefined) fail(error, () => port.send(FrameType.GUEST_ERROR, 0, 0, stringify(error)))
    return error === undefined
  }

  return {
    load(compiled, facts) {
      try {
        if (!acceptFacts(facts)) return
        port.send(FrameType.GUEST_FACTS, FactsKind.PROGRAM, 0, facts)
        program = compiled as typeof program
        kit.source = apply(functionText, program, [])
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
    awaits: () =>
      calls.pending > 0 || stage === 'loaded' ? 'call' : kit.timers?.count ? 'timer' : undefined,
    rejected: rejections.add,
    handled: rejections.remove,
    step(isStalled) {
      try {
        return step(isStalled)
      } catch (thrown) {
        fail(thrown)
        return false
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
