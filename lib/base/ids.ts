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
