// The code tool's input: its schema, and the check of what a model sent.
import { isObject } from '../base/objects.js'
import { describeValue } from '../base/options.js'

const NAMES = { type: 'array', items: { type: 'string' } }

export const CODE_INPUT = {
  type: 'object',
  properties: {
    code: { type: 'string', description: 'The TypeScript program. End it with `return` and the answer.' },
    retryOf: {
      type: 'string',
      description: 'The `runId` of the failed run that this program mends. Its writes are not made again.',
    },
    skip: { ...NAMES, description: 'Only when an error offers it: the writes not to make again.' },
    repeat: { ...NAMES, description: 'Only when an error offers it: the writes to make again.' },
  },
  required: ['code'],
  additionalProperties: false,
}

/** A model in strict mode must send every key, and sends null for one that it leaves out. */
export function withoutNulls<Input>(input: Input, required: string): Input {
  if (!isObject(input) || !Object.values(input).includes(null)) return input
  const entries = Object.entries(input).filter(([key, value]) => value !== null || key === required)
  return Object.fromEntries(entries) as Input
}

function namesProblem(key: string, names: unknown = []): string | undefined {
  if (!Array.isArray(names))
    return `/${key} must be a list of tool names or callIds, got ${describeValue(names)}`
  const at = names.findIndex((name) => typeof name !== 'string')
  return at < 0 ? undefined : `/${key}/${at} must be a tool name or a callId, got ${describeValue(names[at])}`
}

export function inputProblem(input: unknown): string | undefined {
  if (!isObject(input))
    return `the input must be an object such as { code: "return 1" }, got ${describeValue(input)}`
  if (typeof input.code !== 'string')
    return `/code must be a string holding the TypeScript program, got ${describeValue(input.code)}`
  if (input.retryOf !== undefined && typeof input.retryOf !== 'string')
    return `/retryOf must be the runId of an earlier run, got ${describeValue(input.retryOf)}`
  return namesProblem('skip', input.skip) ?? namesProblem('repeat', input.repeat)
}
