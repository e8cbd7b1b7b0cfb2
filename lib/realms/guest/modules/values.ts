// The rules for values that are not plain data, and the promises inside a result.
import { Stop } from '../../../core/frames.js'
import { rules, SAME_PLACE, subjectOf } from '../../../values/rules.js'
import { type Rules, visit } from '../../../values/walk.js'
import type { Kit } from '../kit.js'
import type { LateValues, Values } from '../module-types.js'

export default function values(kit: Kit): Values {
  function createLateValues(): LateValues {
    const late: LateValues = {
      pending: 0,
      add(promise, place, walk) {
        let plain: unknown
        async function settle(): Promise<void> {
          try {
            const value = await promise
            const { misuse } = kit
            plain = visit(walk, value, SAME_PLACE, place)
            kit.misuse = misuse
            late.pending--
          } catch (thrown) {
            kit.fail(thrown)
          }
        }
        late.pending++
        void settle()
        return { toJSON: () => plain }
      },
    }
    return late
  }

  /** Passing a limit ends the run, whether or not the program would catch the error. */
  const refuse: Rules['refuse'] = (walk, why, place) => {
    const subject = subjectOf(walk)
    if (why === 'depth') kit.stop(Stop.TOO_DEEP, subject)
    if (why === 'size') kit.stop(Stop.MEMORY, `in writing ${subject} as JSON`)
    return rules.refuse(walk, why, place)
  }

  return { rules: { ...rules, convert: rules.convert, refuse }, createLateValues }
}
