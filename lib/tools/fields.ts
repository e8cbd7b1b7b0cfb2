// The fields that a tool of any framework may have.
import { type Fields, isObject } from '../base/objects.js'
import { wrongOption } from '../base/options.js'
import type { HostTool } from './host-tool.js'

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

/** The tool's own word comes first, then its framework's, then MCP's annotations. */
export function effectsOf(
  id: string,
  tool: Fields,
  hints?: HostTool['hints'],
): { write: boolean; idempotent: boolean } {
  const annotations = isObject(tool.annotations) ? tool.annotations : {}
  function claims(name: 'readOnly' | 'idempotent'): boolean {
    const own = tool[name] ?? undefined
    if (own !== undefined && typeof own !== 'boolean')
      throw wrongOption(`Tool "${id}"`, name, 'a boolean', own)
    return own ?? hints?.[name] ?? annotations[`${name}Hint`] === true
  }
  return { write: !claims('readOnly'), idempotent: claims('idempotent') }
}
