// Rewrites a WebAssembly module so that JavaScript can add functions to its table.

const HEADER_BYTES = 8
const TABLE_SECTION = 4
const EXPORT_SECTION = 7
const FUNCREF = 0x70
const NO_MAXIMUM = 0
const TABLE_KIND = 1

/**
 * @param {Uint8Array} bytes
 * @param {number} start
 */
function readNumber(bytes, start) {
  let value = 0
  for (let at = start; ; at++) {
    const byte = bytes[at] ?? 0
    value += (byte & 0x7f) * 128 ** (at - start)
    if (byte < 0x80) return { value, end: at + 1 }
  }
}

/**
 * @param {number} value
 * @returns {number[]}
 */
const writeNumber = (value) => (value < 0x80 ? [value] : [0x80 | (value & 0x7f), ...writeNumber(value >>> 7)])

/**
 * Drops the maximum size of the module's one table, and exports it.
 * @param {Buffer} wasm
 * @param {string} name
 */
export function openTable(wasm, name) {
  const parts = [wasm.subarray(0, HEADER_BYTES)]
  for (let at = HEADER_BYTES; at < wasm.length;) {
    const id = wasm.readUInt8(at)
    const size = readNumber(wasm, at + 1)
    at = size.end + size.value
    let body = wasm.subarray(size.end, at)
    if (id === TABLE_SECTION) {
      const minimum = readNumber(body, 3).value
      body = Buffer.from([1, FUNCREF, NO_MAXIMUM, ...writeNumber(minimum)])
    } else if (id === EXPORT_SECTION) {
      const count = readNumber(body, 0)
      const added = [name.length, ...Buffer.from(name), TABLE_KIND, 0]
      body = Buffer.from([...writeNumber(count.value + 1), ...body.subarray(count.end), ...added])
    }
    parts.push(Buffer.from([id, ...writeNumber(body.length)]), body)
  }
  return Buffer.concat(parts)
}
