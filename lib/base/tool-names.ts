// Gives each of a list of tools a function name of its own.
import { FUNCTION_NAME, functionNameOf, readableNameOf } from './tool-id.js'

export interface ToolNaming {
  id: string
  [FUNCTION_NAME]?: string
}

/** `<prefix>_<id>`. An empty prefix, or one that ends in a separator, gets no `_`. */
export function prefixedId(prefix: string, id: string): string {
  return /(^|[_.:/-])$/.test(prefix) ? prefix + id : `${prefix}_${id}`
}

/** `wanted`, or that with `_2` and so on, whichever has a name that is not yet taken. Takes it. */
export function firstFree(wanted: string, taken: Set<string>, nameOf = (id: string) => id): string {
  let id = wanted
  for (let count = 2; taken.has(nameOf(id)); count++) id = `${wanted}_${count}`
  taken.add(nameOf(id))
  return id
}

/** The function adds `_2` to an id whose name is taken. A name in any script stays. */
export function namer(): (wanted: string) => ToolNaming {
  const readable = new Set<string>()
  return (wanted) => {
    const id = firstFree(wanted, readable, readableNameOf)
    const name = readableNameOf(id)
    return { id, ...(name !== functionNameOf(id) && { [FUNCTION_NAME]: name }) }
  }
}
