import { nodeBuiltin } from './node-builtin.js'

const NodeBuffer = nodeBuiltin?.('node:buffer').Buffer

export function utf8Length(text: string): number {
  return NodeBuffer ? NodeBuffer.byteLength(text) : new TextEncoder().encode(text).length
}
