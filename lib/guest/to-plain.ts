import { startWalk, visit, type Walk } from '../values/walk.js'
import type { Kit } from './kit.js'

/** `value` in a form that JSON.stringify writes faithfully. A text larger than the guest's memory cannot be built. */
export function toPlain(kit: Kit, value: unknown, subject: string, defer?: Walk['defer']): unknown {
  const hooks = { subject, warn: kit.warn, maxLength: kit.options.memoryBytes || undefined }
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
