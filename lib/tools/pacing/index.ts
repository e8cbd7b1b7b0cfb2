// A tool's `serial`, `concurrency`, `rate`, `group` and `retry`.
import { MAX_TIMER_MS } from '../../base/limits.js'
import { type Fields, isObject } from '../../base/objects.js'
import { checkOptionNames, integerOption, wrongOption } from '../../base/options.js'
import { serialOf } from '../fields.js'
import { isSharedGroup } from './group-names.js'
import { type Limiter, Limiters } from './limiter.js'
import { runWithRetries } from './retry.js'
import type { PacedCall, Pacing, Rate } from './types.js'

export { newLocalGroup } from './group-names.js'
export { NoMoreAttempts, type PacedCall, type Pacing, type Party, type Rate } from './types.js'

/** Leaves room in a timer for the margin that a rate adds to its period. */
const MAX_PERIOD_MS = Math.floor(MAX_TIMER_MS / 2)

const groups = new Limiters('concurrency')
const serialGroups = new Limiters('serial')

function count(owner: string, name: string, value: unknown, max?: number): number {
  if (value === undefined) throw wrongOption(owner, name, 'an integer of at least 1', value)
  return integerOption(owner, name, value, { fallback: 1, min: 1, max })
}

export function readRate(owner: string, rate: unknown): Rate | undefined {
  if (rate === undefined) return undefined
  if (!isObject(rate)) throw wrongOption(owner, 'rate', 'an object like { calls: 20, perMs: 1000 }', rate)
  checkOptionNames(`${owner}: rate`, rate, ['calls', 'perMs'])
  return {
    calls: count(owner, 'rate.calls', rate.calls),
    perMs: count(owner, 'rate.perMs', rate.perMs, MAX_PERIOD_MS),
  }
}

function readAttempts(owner: string, retry: unknown): number {
  if (retry === undefined) return 1
  if (!isObject(retry)) throw wrongOption(owner, 'retry', 'an object like { attempts: 3 }', retry)
  checkOptionNames(`${owner}: retry`, retry, ['attempts'])
  return count(owner, 'retry.attempts', retry.attempts)
}

/** The group's name, or the tool itself. Undefined for a tool that is not serial. */
export function serialGroupOf(id: string, tool: Fields): string | object | undefined {
  const serial = serialOf(id, tool)
  return serial === true ? tool : serial || undefined
}

interface Effects {
  write: boolean
  idempotent?: boolean
}

function readGroupPacing(
  id: string,
  tool: Fields,
  { write, idempotent }: Effects,
  self: object,
): Pacing | undefined {
  const { concurrency, rate, group: name, retry } = tool
  if ([concurrency, rate, name, retry].every((field) => field === undefined)) return undefined
  const owner = `Tool "${id}"`
  if (name !== undefined && (typeof name !== 'string' || name === '')) {
    throw wrongOption(owner, 'group', 'a non-empty string', name)
  }
  const limits = {
    concurrency:
      concurrency === undefined || concurrency === Infinity
        ? Infinity
        : count(owner, 'concurrency', concurrency),
    rate: readRate(owner, rate),
  }
  const attempts = readAttempts(owner, retry)
  const limiter = groups.of(name ?? self)
  limiter.restrict(limits)
  const sharedName = isSharedGroup(name) ? JSON.stringify(['group', name]) : undefined
  const paced = { id, limiter, sharedName, write, attempts: !write || idempotent ? attempts : 1 }
  return {
    get rate() {
      return limiter.slowestRate
    },
    run: (attempt, call) => runWithRetries(paced, attempt, call),
  }
}

/** The slot is kept through all of a call's attempts, so that no other call comes between them. */
async function runAlone(
  limiter: Limiter,
  sharedName: string | undefined,
  attempts: () => unknown,
  call: PacedCall,
): Promise<unknown> {
  const turn = limiter.turns.take(call.party)
  const pass = await limiter.admit(call, turn, sharedName).finally(turn.ended)
  try {
    return await attempts()
  } finally {
    pass.end()
  }
}

/** `serial: true` is one tool's own. Other hosts can tell which tool that is if it names its `group`. */
function sharedSerialName(id: string, { group }: Fields, serialGroup: string | object): string | undefined {
  if (isSharedGroup(serialGroup)) return JSON.stringify(['serial', serialGroup])
  if (typeof serialGroup === 'object' && isSharedGroup(group)) return JSON.stringify(['serial', group, id])
  return undefined
}

/** Undefined for a tool that has none of the five fields. Without a group, its limits are those of `self`. */
export function readPacing(
  id: string,
  tool: Fields,
  effects: Effects,
  self: object = tool,
): Pacing | undefined {
  const ofGroup = readGroupPacing(id, tool, effects, self)
  const serialGroup = serialGroupOf(id, tool)
  if (!serialGroup) return ofGroup
  const limiter = serialGroups.of(serialGroup === tool ? self : serialGroup)
  limiter.restrict({ concurrency: 1 })
  const sharedName = sharedSerialName(id, tool, serialGroup)
  return {
    get rate() {
      return ofGroup?.rate
    },
    run: (attempt, call) =>
      runAlone(limiter, sharedName, () => (ofGroup ? ofGroup.run(attempt, call) : attempt(() => {})), call),
  }
}
