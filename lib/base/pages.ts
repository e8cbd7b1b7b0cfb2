// How `external_x.all` and its tool talk. Each page is a call of its own, so limits, pacing and replay hold for it.
import type { JsonSchema } from './json-schema.js'

/** Beside the program's arguments: empty for the first page, and then the `next` of the page before. */
export const PAGE_ARGUMENT = '__nextOfAll'

export interface Page {
  body?: unknown
  /** Absent on the last page. It only stands for an address, so a program cannot choose where a request goes. */
  next?: string
  /** The host does not know that `next`, as after the run has moved to another one. The list must be begun again. */
  isLost?: true
}

/** For the checks, which would report the argument as unknown. The model is not shown it. */
export function withPageArgument(schema: JsonSchema | undefined): JsonSchema | undefined {
  if (typeof schema !== 'object') return schema
  const { properties } = schema as { properties?: object }
  return { ...schema, properties: { ...properties, [PAGE_ARGUMENT]: { type: 'string' } } }
}
