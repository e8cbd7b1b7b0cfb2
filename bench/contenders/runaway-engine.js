// Plugs a contender into the runaway harness, which imports this module as `runaway-engine.js?NAME`.
import { z } from 'zod'
import { openEngine } from './index.js'

/** The schema that the harness gives our own transports. */
const inputSchema = z.looseObject({
  slug: z
    .string()
    .regex(/^([a-z]+-?)*$/)
    .optional(),
})

/** @param {import('./index.js').Limits & { echo(input: unknown): Promise<unknown> }} options */
export default async function create({ echo, ...limits }) {
  const engine = await openEngine(new URL(import.meta.url).search.slice(1), limits)
  return engine.withTools({ echo: { inputSchema, execute: (input) => echo(inputSchema.parse(input)) } })
}
