// The parameter by which a server knows a write that it has seen before.
import { createHash } from 'node:crypto'
import type { ApiDocument } from './document.js'
import type { DeclaredParameter, Parameter } from './parameters.js'

const KEY_NAME = /^([a-z]+[-_])*idempoten(cy|ce|t)[-_]?(key|token)$/i

export interface IdempotencyKey {
  parameter: Parameter
  of(callId: string): string
}

function hexOf(callId: string): string {
  return createHash('sha256').update(callId).digest('hex')
}

function uuidOf(callId: string): string {
  return hexOf(callId).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5')
}

/**
 * The key is the `callId`, or a hash of it where the schema wants a UUID or something shorter. `header` is the one that
 * the host has named.
 */
export function idempotencyKeyOf(
  parameters: DeclaredParameter[],
  document: ApiDocument,
  header?: string,
): IdempotencyKey | undefined {
  const parameter =
    parameters.find(
      ({ name, in: place }) => place === 'header' && name.toLowerCase() === header?.toLowerCase(),
    ) ?? parameters.find(({ name, in: place }) => place !== 'path' && KEY_NAME.test(name))
  if (!parameter) return undefined
  const parts = document.partsOf(parameter.schema)
  if (parts.some(({ format }) => format === 'uuid')) return { parameter, of: uuidOf }
  const room = Math.min(
    ...parts.map(({ maxLength }) => (typeof maxLength === 'number' ? maxLength : Infinity)),
  )
  return { parameter, of: (callId) => (callId.length <= room ? callId : hexOf(callId).slice(0, room)) }
}
