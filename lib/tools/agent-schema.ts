import { isObject } from '../base/objects.js'
import type { AgentToolSchema } from './types.js'

const VENDOR = 'codemode-isolate'

/** A JSON Schema in the form that agent frameworks take. It passes a valid value on unchanged. */
export function agentSchema<Input>(
  json: () => unknown,
  problemWith?: (value: unknown) => string | undefined,
): AgentToolSchema<Input> {
  // Frameworks edit what they are given.
  const write = (): Record<string, unknown> => structuredClone(json()) as Record<string, unknown>
  return {
    '~standard': {
      version: 1,
      vendor: VENDOR,
      validate(value) {
        const message = problemWith?.(value)
        return message === undefined ? { value: value as Input } : { issues: [{ message }] }
      },
      jsonSchema: { input: write, output: write },
    },
  }
}

export function isAgentSchema(schema: unknown): boolean {
  return isObject(schema) && isObject(schema['~standard']) && schema['~standard'].vendor === VENDOR
}
