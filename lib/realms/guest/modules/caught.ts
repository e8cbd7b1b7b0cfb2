// The program's own errors that it catches. It goes on without those items, and ends in a success.
import type { Handling } from '../../prepare/contract.js'
import type { Kit } from '../kit.js'
import type { CaughtErrors } from '../module-types.js'

const MAX_WARNINGS = 3
const MAX_MESSAGE_LENGTH = 200

interface Tally {
  first: Error
  count: number
}

/** A handler that does something expects a parser's errors, and those that the program throws on purpose. */
function isHidden({ name, message }: Error, handling: Handling): boolean {
  if (handling === 'drops' || name === 'ReferenceError') return true
  if (name === 'TypeError') return !message.includes('URL')
  return name === 'RangeError' && handling !== 'denies'
}

export default function caught(kit: Kit): CaughtErrors {
  const tallies = new Map<string, Tally>()
  const { hook, methods } = kit.facts.catches!
  let latest: unknown

  function count(thrown: unknown, where: string, handling: Handling): void {
    try {
      if (thrown === latest || !(thrown instanceof Error) || kit.load('failures').isFromTool(thrown)) return
      if (!isHidden(thrown, handling)) return
      latest = thrown
      const tally = tallies.get(where)
      if (tally) tally.count++
      else tallies.set(where, { first: thrown, count: 1 })
    } catch {
      // An error that cannot be read, or a full stack. Watching must not change what the program does.
    }
  }

  const note = (thrown: unknown, line: number, handling: Handling): void =>
    count(thrown, `The \`catch\` on line ${line}`, handling)
  Object.defineProperty(globalThis, hook, { value: note, configurable: true })

  // Neither wrapper adds a turn of microtasks, so the program's calls keep their order.
  const { allSettled, prototype } = Promise as unknown as Pick<PromiseConstructor, 'prototype'> & {
    allSettled: (promises: unknown) => Promise<PromiseSettledResult<unknown>[]>
  }
  if (methods.includes('allSettled'))
    Promise.allSettled = function (this: unknown, promises: unknown) {
      const settled = allSettled.call(this, promises)
      void settled.then(
        (outcomes) => {
          for (const outcome of outcomes)
            if (outcome.status === 'rejected') count(outcome.reason, '`Promise.allSettled`', 'drops')
        },
        () => {},
      )
      return settled
    } as typeof Promise.allSettled
  if (methods.includes('catch'))
    prototype.catch = function (this: Promise<unknown>, handler?: ((thrown: unknown) => never) | null) {
      if (typeof handler !== 'function') return this.then(undefined, handler)
      return this.then(
        undefined,
        (thrown) => (
          count(thrown, 'A `.catch()`', handler.length === 0 ? 'drops' : 'handles'),
          handler(thrown)
        ),
      )
    }

  return {
    warnOfHidden(result) {
      let room = MAX_WARNINGS
      for (const [where, { first, count }] of tallies) {
        const message = String(first.message).slice(0, MAX_MESSAGE_LENGTH)
        const isReported = message !== '' && result.includes(JSON.stringify(message).slice(1, -1))
        if (isReported || room-- <= 0) continue
        const line = kit.load('failures').lineOf(first)
        kit.warn(
          `${where} hid ${count === 1 ? 'an error' : `${count} errors`} of the program's own, so the result may be incomplete. ` +
            `${count === 1 ? 'It' : 'The first'} was${line ? `, on line ${line},` : ''} ${first.name}: ${message}`,
        )
      }
    },
  }
}
