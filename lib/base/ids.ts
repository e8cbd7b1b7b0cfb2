const HEX_PAIRS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'))

export function randomHex(byteCount: number): string {
  const bytes = crypto.getRandomValues(new Uint8Array(byteCount))
  // Joined, since a string that is added to stays a chain of its pieces, and every waiting run holds one.
  return Array.from(bytes, (byte) => HEX_PAIRS[byte]).join('')
}

/** Cannot be guessed. A page that is not served securely has no `randomUUID`. */
export function newId(): string {
  return globalThis.crypto.randomUUID?.() ?? randomHex(16)
}

const idsOfObjects = new WeakMap<object, string>()

/** The same for as long as the object lives. */
export function idOf(object: object): string {
  if (!idsOfObjects.has(object)) idsOfObjects.set(object, newId())
  return idsOfObjects.get(object)!
}
