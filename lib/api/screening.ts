// Joins a config's `policy` and its tools' labels to a code mode.
import { labelsInMemory, labelsInStore } from '../durable/seen-labels.js'
import type { Member } from '../run/plan.js'
import type { Screening, SeenLabels } from '../run/policy.js'
import type { ModeSettings } from './config.js'

/** All the tool sets of a code mode share one. */
const memories = new WeakMap<ModeSettings, SeenLabels>()

export function screeningOf(settings: ModeSettings, members: readonly Member[]): Screening {
  const { id, store, timeout, policy } = settings
  if (!memories.has(settings))
    memories.set(settings, store ? labelsInStore(store, id, timeout) : labelsInMemory())
  return { policy, hasLabels: members.some(({ labels }) => labels), seen: memories.get(settings)! }
}
