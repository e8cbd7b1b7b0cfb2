// The fields that a tool of any framework may have.
import { type Fields, isObject } from '../base/objects.js'
import { wrongOption } from '../base/options.js'
import type { HostTool } from './host-tool.js'
import { isReadingName } from './verbs.js'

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

export function identityOf(id: string, tool: Fields): ((args: unknown) => unknown) | undefined {
  const { identity } = tool
  if (identity === undefined || identity === null) return undefined
  if (typeof identity === 'function') return (args) => identity.call(tool, args) as unknown
  throw wrongOption(`Tool "${id}"`, 'identity', 'a function of its arguments', identity)
}

/** The tool's own word comes first, then its framework's, then MCP's annotations, and last its name. */
export function effectsOf(
  id: string,
  tool: Fields,
  hints?: HostTool['hints'],
): { write: boolean; idempotent: boolean } {
  const annotations = isObject(tool.annotations) ? tool.annotations : {}
  function claims(name: 'readOnly' | 'idempotent'): boolean | undefined {
    const own = tool[name] ?? undefined
    if (own !== undefined && typeof own !== 'boolean')
      throw wrongOption(`Tool "${id}"`, name, 'a boolean', own)
    const hint = annotations[`${name}Hint`]
    return own ?? hints?.[name] ?? (typeof hint === 'boolean' ? hint : undefined)
  }
  return { write: !(claims('readOnly') ?? isReadingName(id)), idempotent: claims('idempotent') ?? false }
}
