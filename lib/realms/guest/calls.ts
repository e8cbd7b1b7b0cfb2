// The tool functions, and the calls that wait for a reply.
import { READ_INPUT } from '../../base/programs.js'
import { FrameType } from '../../core/frames.js'
import { FactsKind } from '../prepare/contract.js'
import { type CallSite, hasOneCallSite } from './call-site.js'
import { isPlainAtAGlance } from './glance.js'
import type { Kit } from './kit.js'
import type { SavedPrograms } from './module-types.js'
import { createSpreadWatch } from './missing-await.js'
import { letJsonParseReplies } from './parsed-replies.js'
import { toPlain } from './to-plain.js'

export interface Calls {
  pending: number
  /** Those of them that are a `waitFor`. Like a timer, one does not keep a program that has returned from ending. */
  listening: number
  defineTools(builtinNames: string[]): void
  /** Defines the global `input`. */
  readInput(): Promise<void>
  reply(id: number, ok: boolean, json: string): void
}

interface Waiting {
  resolve(value: unknown): void
  reject(error: unknown): void
  site: CallSite
  listens?: boolean
}

const { parse, stringify } = JSON
const { set } = Reflect
const OriginalError = Error
const OriginalPromise = Promise
/** The tool's function and its caller. Each frame that is captured costs about as much as the rest of a call. */
const SITE_FRAMES = 2
/** Watching a promise is not free, and a missing `await` shows in a tool's first calls. */
const WATCHED_CALLS = 16
const globals = globalThis as Record<string, unknown>

export function createCalls(kit: Kit): Calls {
  const { port } = kit
  const waiting = { __proto__: null } as Record<number, Waiting | undefined>
  let lastId = 0
  let programs: SavedPrograms | undefined
  let noteReply: ((reply: unknown) => void) | undefined
  let watchSpread: ReturnType<typeof createSpreadWatch>

  function send(name: string, input: unknown, call: Waiting): void {
    try {
      programs?.checkCall(name)
      let lost: string | undefined
      const plain =
        input === undefined || isPlainAtAGlance(input)
          ? input
          : toPlain(kit, input, `the arguments of ${name}`, undefined, (value) => (lost ??= value))
      // Before the id is taken, since a getter or `toJSON` may call a tool too.
      const json = (stringify(plain) as string | undefined) ?? '{}'
      kit.clock?.flush()
      lost ??= kit.lostText?.findIn(json)
      if (lost !== undefined) port.send(FrameType.GUEST_FACTS, FactsKind.LOST_VALUE, 0, lost)
      port.send(
        FrameType.GUEST_CALL,
        kit.turn.number,
        0,
        `${name}\n${kit.standIns?.argumentsFor(json, lost !== undefined) ?? json}`,
      )
      waiting[++lastId] = call
      calls.pending++
      if ((call.listens = name === 'waitFor')) calls.listening++
    } catch (thrown) {
      call.reject(kit.load('failures').blame(thrown, call.site))
    }
  }

  /** For a function that a module carries out, with calls of its own. */
  function sendThrough(
    name: string,
    whole: Waiting,
    act: (call: (input: unknown) => Promise<unknown>) => Promise<unknown>,
  ): void {
    const { site } = whole
    act(
      (input) => new OriginalPromise((resolve, reject) => send(name, input, { resolve, reject, site })),
    ).then(
      (value) => whole.resolve(value),
      (thrown) => whole.reject(kit.load('failures').blame(thrown, site)),
    )
  }

  function sendForAllPages(name: string, input: unknown, whole: Waiting): void {
    sendThrough(name, whole, (call) => kit.load('pages').readAll(name, input, call))
  }

  function sendForProgram(name: string, args: unknown, whole: Waiting): void {
    const { 0: program, 1: input } = args as unknown[]
    sendThrough(name, whole, (call) => (programs ??= kit.load('programs')).run(call, program, input))
  }

  function functionFor(name: string, calledAs: string, isBuiltin?: boolean, start = send): object {
    const mention: CallSite = { name, trace: undefined }
    let callCount = 0
    let needsTrace: boolean | undefined
    return (...args: unknown[]): Promise<unknown> => {
      let site = mention
      if ((needsTrace ??= kit.facts.dynamic || !hasOneCallSite(kit.source, name))) {
        const { stackTraceLimit } = OriginalError
        set(OriginalError, 'stackTraceLimit', SITE_FRAMES)
        site = { name, trace: new OriginalError() }
        set(OriginalError, 'stackTraceLimit', stackTraceLimit)
      }
      while (args.length > 0 && args[args.length - 1] === undefined) args.length--
      const promise = new OriginalPromise((resolve, reject) =>
        start(calledAs, isBuiltin ? args : args[0], { resolve, reject, site }),
      )
      if (callCount++ < WATCHED_CALLS) watchSpread?.(promise)
      return promise
    }
  }

  function defineTool(name: string, mayCallRaw: boolean): void {
    const raw = `${name}.raw`
    const call = (globals[name] = functionFor(name, name))
    // Where an output schema decides the reply's form, there is nothing rawer to give.
    if (mayCallRaw) set(call, 'raw', port.hasTool(raw) ? functionFor(name, raw) : call)
    const all = `${name}.all`
    if (port.hasTool(all)) set(call, 'all', functionFor(name, all, false, sendForAllPages))
  }

  const calls: Calls = {
    pending: 0,
    listening: 0,
    defineTools(builtinNames) {
      const { names, probed, dynamic } = kit.facts
      const mayCallRaw = kit.mentions('raw')
      if (kit.mentions('parse')) noteReply = letJsonParseReplies()
      watchSpread = createSpreadWatch(kit)
      if (dynamic) for (const name of port.toolNames()) if (!name.includes('.')) defineTool(name, mayCallRaw)
      for (const name of names) {
        // A misspelt name gets a function too, so that the core refuses the call and names the nearest tool.
        if (name.startsWith('external_') && (!probed?.includes(name) || port.hasTool(name)))
          defineTool(name, mayCallRaw)
      }
      for (const name of builtinNames)
        globals[name] = functionFor(name, name, true, name === 'runProgram' ? sendForProgram : send)
    },
    async readInput() {
      const read = functionFor(READ_INPUT, READ_INPUT, true) as () => Promise<{ input: unknown }>
      globals.input = (await read()).input
    },
    reply(id, ok, json) {
      const call = waiting[id]
      if (call === undefined) return
      waiting[id] = undefined
      calls.pending--
      if (call.listens === true) calls.listening--
      if (!ok) return call.reject(kit.load('failures').toolError(json, call.site))
      // See CM_STAND_IN_REPLY.
      const reply: unknown =
        json === '' ? undefined : json[0] === ' ' ? kit.load('stand-ins').replyOf(id, json) : parse(json)
      noteReply?.(reply)
      call.resolve(reply)
    },
  }
  return calls
}
