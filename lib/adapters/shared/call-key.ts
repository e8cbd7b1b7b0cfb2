// Names one call of a framework. Its id alone will not do, since some providers count from zero in each step.
import { type Fields, isObject } from '../../base/objects.js'

/** A UUID, or a long run of letters and digits. */
const RANDOM = /[\da-f]{8}(-[\da-f]{4}){3}|(?=[a-z]*\d)[a-z\d]{16}/i

/** Whether no other call can have this id. */
export function isUnique(toolCallId: string): boolean {
  return RANDOM.test(toolCallId)
}

/** `place` is JSON data that tells the call from others. Stored runs have these keys, so their form must stay. */
export async function callKey(place: unknown[], input: unknown): Promise<string> {
  const { code, retryOf, skip, repeat } = isObject(input) ? input : ({} as Fields)
  const text = JSON.stringify([...place, code, retryOf, ...((skip ?? repeat) ? [skip, repeat] : [])])
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text))
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('')
}
