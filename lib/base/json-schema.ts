export type JsonSchema = boolean | Record<string, unknown>
