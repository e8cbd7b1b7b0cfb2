export function randomHex(byteCount: number): string {
  let hex = ''
  for (const byte of crypto.getRandomValues(new Uint8Array(byteCount)))
    hex += byte.toString(16).padStart(2, '0')
  return hex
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
