/** Turns each character outside `[A-Za-z0-9_$]` into `_`, and puts `_` before a leading digit. */
export function sanitizeToolId(id: string): string {
  return id.replace(/[^A-Za-z0-9_$]/g, '_').replace(/^\d/, '_$&')
}

/** The name by which a program calls the tool. */
export function functionNameOf(id: string): string {
  return `external_${sanitizeToolId(id)}`
}
