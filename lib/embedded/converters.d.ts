// The schema libraries' JSON Schema converters, bundled so that users need install none of them.
type Converter = (schema: object, options: object) => Record<string, unknown>

export const zod4ToJsonSchema: Converter
export const zod3ToJsonSchema: Converter
export const valibotToJsonSchema: Converter
export function zod3ParseDefinition(
  definition: object,
  place: object,
  again?: boolean,
): Record<string, unknown>
/** What an `override` returns to leave a definition to the converter. */
export const zod3KeepDefault: symbol
