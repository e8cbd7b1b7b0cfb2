import { type SerializeHooks, startWalk, visit, type Walk } from '../../values/walk.js'
import type { Kit } from './kit.js'

/** `value` in a form that JSON.stringify writes faithfully. `subject` names it in messages. */
export function toPlain(
  kit: Kit,
  value: unknown,
  subject: string,
  defer?: Walk['defer'],
  lose?: SerializeHooks['lose'],
): unknown {
  // A text that is larger than the guest's memory could not be built.
  const hooks = { subject, warn: kit.warn, lose, maxLength: kit.options.memoryBytes || undefined }
  const walk = startWalk(() => kit.load('values').rules, hooks)
  walk.defer = defer
  // Looking a promise over is not the program's mistake.
  const { misuse } = kit
  try {
    return visit(walk, value, '', undefined)
  } finally {
    kit.misuse = misuse
  }
}
