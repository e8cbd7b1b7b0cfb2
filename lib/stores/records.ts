// What the stores agree on about names and bytes.

/** One string for a list of texts. It is well-formed Unicode without NUL, whatever they hold. */
export function joinNames(...names: string[]): string {
  return JSON.stringify(names)
}

/** What a saved value counts for against `maxBytes`. */
export function valueWeight(key: string, bytes: Uint8Array): number {
  return new TextEncoder().encode(key).length + bytes.length
}

/** By UTF-16 code units, so that the order depends on no locale. */
export function sortByKey<T extends { key: string }>(values: T[]): T[] {
  return values.sort((a, b) => (a.key < b.key ? -1 : 1))
}

export function concatBytes(chunks: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0))
  let offset = 0
  for (const chunk of chunks) {
    bytes.set(chunk, offset)
    offset += chunk.length
  }
  return bytes
}
