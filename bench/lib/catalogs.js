// Large catalogs of made-up tools. No two have the same schema.
import { z } from 'zod'

const VERBS = ['list', 'get', 'create', 'update', 'search']
const NOUNS = ['invoice', 'ticket', 'page', 'branch', 'contact', 'shipment', 'meeting']

/** @param {string} subject */
const zodSchema = (subject) =>
  z.object({
    [`${subject}_id`]: z.string().describe(`The id of the ${subject}`),
    state: z.enum(['open', 'closed', 'all']).optional(),
    limit: z.number().int().min(1).max(100).optional(),
    labels: z.array(z.string()).optional(),
    owner: z.object({ name: z.string(), active: z.boolean().optional() }).optional(),
  })

/** @param {string} subject */
const jsonSchema = (subject) => ({
  type: 'object',
  properties: {
    [`${subject}_id`]: { type: 'string', description: `The id of the ${subject}` },
    state: { type: 'string', enum: ['open', 'closed', 'all'] },
    limit: { type: 'integer', minimum: 1, maximum: 100 },
    labels: { type: 'array', items: { type: 'string' } },
    owner: {
      type: 'object',
      properties: { name: { type: 'string' }, active: { type: 'boolean' } },
      required: ['name'],
    },
  },
  required: [`${subject}_id`],
})

/**
 * @param {number} size
 * @param {'json-schema' | 'zod'} kind
 */
export function catalogOf(size, kind) {
  const entries = Array.from({ length: size }, (_, i) => {
    const verb = VERBS[i % VERBS.length]
    const subject = `${NOUNS[i % NOUNS.length]}${i}`
    const tool = {
      description: `Use this to ${verb} a ${subject}, by its id and optionally by state, labels and owner.`,
      inputSchema: kind === 'zod' ? zodSchema(subject) : jsonSchema(subject),
      execute: async () => ({ subject }),
    }
    return [`${verb}_${subject}`, tool]
  })
  return Object.fromEntries(entries)
}
