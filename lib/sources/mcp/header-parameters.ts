// Since revision 2026-07-28, a tool's schema may ask with `x-mcp-header` that an argument also travels as an HTTP header.
// A client over HTTP must leave out a tool that asks for it wrongly, since the server would refuse each of its calls.
import { isObject } from '../../base/objects.js'
import { describeValue } from '../../base/options.js'
import { HEADER_NAME } from '../http/header-name.js'

const KEYWORD = 'x-mcp-header'
const HEADER_TYPES: unknown[] = ['string', 'integer', 'boolean']
/** Their members are named by the schema's author, and so are no keywords. */
const SCHEMAS_BY_NAME = /^(properties|patternProperties|dependentSchemas|\$defs|definitions)$/
const SUBSCHEMAS =
  /^(items|contains|propertyNames|(prefix|additional|unevaluated)(Items|Properties)|(all|any|one)Of|not|if|then|else)$/

/** `property` is reached through `properties` alone, and so has one value in a call. */
type Place = 'root' | 'property' | 'elsewhere'

/** Continues "the tool". Undefined if all is well. */
export function headerParameterProblem(inputSchema: unknown): string | undefined {
  const taken = new Set<string>()
  const schemas: [unknown, Place][] = [[inputSchema, 'root']]
  for (const [schema, place] of schemas) {
    if (!isObject(schema)) continue
    for (const [keyword, value] of Object.entries(schema)) {
      const inner = keyword === 'properties' && place !== 'elsewhere' ? 'property' : 'elsewhere'
      if (SCHEMAS_BY_NAME.test(keyword) && isObject(value))
        for (const member of Object.values(value)) schemas.push([member, inner])
      else if (SUBSCHEMAS.test(keyword)) for (const member of [value].flat()) schemas.push([member, inner])
    }
    if (!(KEYWORD in schema)) continue
    const name = schema[KEYWORD]
    const has = `has the ${KEYWORD} ${describeValue(name)}`
    if (typeof name !== 'string' || !HEADER_NAME.test(name)) return `${has}, which is no header name`
    if (place !== 'property' || !HEADER_TYPES.includes(schema.type))
      return `${has} on something other than a string, integer or boolean property`
    if (taken.has(name.toLowerCase())) return `${has} twice`
    taken.add(name.toLowerCase())
  }
  return undefined
}
