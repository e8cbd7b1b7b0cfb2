// The fields that a tool of any framework may have.
import type { Fields } from '../base/objects.js'
import { wrongOption } from '../base/options.js'

export function serialOf(id: string, tool: Fields): boolean | string {
  const { serial = false } = tool
  if (typeof serial === 'boolean' || (typeof serial === 'string' && serial !== '')) return serial
  throw wrongOption(`Tool "${id}"`, 'serial', "a boolean or a group's name", serial)
}

export function descriptionOf(id: string, tool: Fields): string | undefined {
  let { description } = tool
  if (typeof description === 'function') {
    try {
      description = (description as (options: object) => unknown)({ context: undefined })
    } catch (cause) {
      const problem = 'its description depends on the context of a call, but the catalog is fixed at set-up'
      throw new TypeError(`Tool "${id}": ${problem}. Give it a string`, { cause })
    }
  }
  if (description === undefined || description === null) return undefined
  if (typeof description === 'string') return description
  throw wrongOption(`Tool "${id}"`, 'description', 'a string', description)
}
