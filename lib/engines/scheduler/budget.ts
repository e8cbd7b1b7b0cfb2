import { nodeBuiltin } from '../../base/node-builtin.js'

/** Half of what this process may use: the machine's memory, or its container's limit. A browser tells of neither. */
export function defaultMemoryBudget(): number {
  if (!nodeBuiltin) return Infinity
  return Math.min(nodeBuiltin('node:os').totalmem(), process.constrainedMemory() || Infinity) / 2
}
