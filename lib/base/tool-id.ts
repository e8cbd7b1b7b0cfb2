/** Turns each character outside `[A-Za-z0-9_$]` into `_`, and puts `_` before a leading digit. */
export function sanitizeToolId(id: string): string {
  return id.replace(/[^A-Za-z0-9_$]/g, '_').replace(/^\d/, '_$&')
}

/** The name by which a program calls the tool. */
export function functionNameOf(id: string): string {
  return `external_${sanitizeToolId(id)}`
}

/** As `functionNameOf`, but letters and digits of every script stay. */
export function readableNameOf(id: string): string {
  const kept = id.normalize('NFC').replace(/[^\p{ID_Continue}$]|\p{Cf}/gu, '_')
  return `external_${kept.replace(/^\d/, '_$&')}`
}

/** On a tool: the name of its function, in place of `functionNameOf(id)`. */
export const FUNCTION_NAME: unique symbol = Symbol.for('codemode-isolate.name')
