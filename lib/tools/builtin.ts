// A function of our own that a program calls like a tool. It takes its arguments by position.
import type { JsonSchema } from '../base/json-schema.js'
import type { CallScope } from './host-tool.js'

export interface Builtin {
  name: string
  input: JsonSchema
  /** Gathers the arguments into the object that `input` describes. On a foreign transport that object is the first. */
  gather(...args: unknown[]): unknown
  run(input: unknown, scope: CallScope): unknown
}
