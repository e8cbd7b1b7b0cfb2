// Embedded WebAssembly is gzipped, which keeps a bundle's chunks below the size at which bundlers warn.
import { gunzipSync } from 'fflate/browser'
import { nodeBuiltin } from '../base/node-builtin.js'

/** Undoes `pack` of scripts/embed/clang.js. */
export function unpack(base64: string): Uint8Array {
  if (nodeBuiltin)
    return nodeBuiltin('node:zlib').gunzipSync(nodeBuiltin('node:buffer').Buffer.from(base64, 'base64'))
  const binary = atob(base64)
  const bytes = new Uint8Array(binary.length)
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i)
  return gunzipSync(bytes)
}
