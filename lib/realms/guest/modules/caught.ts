// The program's own errors that it catches in a loop. It goes on without those items, and ends in a success.
import type { Kit } from '../kit.js'
import type { CaughtErrors } from '../module-types.js'

const MAX_WARNINGS = 3
const MAX_MESSAGE_LENGTH = 200

interface Tally {
  first: Error
  count: number
}

/** Such errors are rarely thrown on purpose, unlike those of a parser that is tried on some text. */
function isMistake({ name, message }: Error): boolean {
  return (
    name === 'ReferenceError' || name === 'RangeError' || (name === 'TypeError' && !message.includes('URL'))
  )
}

export default function caught(kit: Kit): CaughtErrors {
  const tallies = new Map<string, Tally>()
  const { hook, methods } = kit.facts.catches!
  let latest: unknown

  /** `isDropped` if the handler does nothing for the item that failed. */
  function count(thrown: unknown, where: string, isDropped: boolean): void {
    try {
      if (thrown === latest || !(thrown instanceof Error) || kit.load('failures').isFromTool(thrown)) return
      if (!isDropped && !isMistake(thrown)) return
      latest = thrown
      const tally = tallies.get(where)
      if (tally) tally.count++
      else tallies.set(where, { first: thrown, count: 1 })
    } catch {
      // An error that cannot be read, or a full stack. Watching must not change what the program does.
    }
  }

  const note = (thrown: unknown, line: number, isDropped: boolean): void =>
    count(thrown, `The \`catch\` on line ${line}`, isDropped)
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
            if (outcome.status === 'rejected') count(outcome.reason, '`Promise.allSettled`', true)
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
        (thrown) => (count(thrown, 'A `.catch()`', handler.length === 0), handler(thrown)),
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
