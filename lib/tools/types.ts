// The public types of tools and their schemas.
import type { StandardSchema } from './schemas/standard-schema.js'

/** A Standard Schema or a JSON Schema. */
export type ToolSchema = StandardSchema | object | boolean

/** What TypeScript cannot read from a JSON Schema, the tool's author may annotate. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Untyped = any

export type SchemaInput<Schema, Otherwise = Untyped> =
  Schema extends StandardSchema<infer Input, unknown> ? Input : Otherwise
export type SchemaOutput<Schema, Otherwise = Untyped> =
  Schema extends StandardSchema<unknown, infer Output> ? Output : Otherwise

export type DeepReadonly<Value> = unknown extends Value
  ? Value
  : Value extends Date | ReadonlySet<unknown> | ReadonlyMap<unknown, unknown>
    ? Value
    : { readonly [Key in keyof Value]: DeepReadonly<Value[Key]> }

/** What the code tool was given as its second argument, with a signal of the run's own. */
export interface ToolContext {
  /** Fires when the run ends early. */
  abortSignal: AbortSignal
  /**
   * `callId` stays the same when a resume or a retry repeats the call: use it as an idempotency key. A tool from
   * `createTool` that is called directly gets new ids.
   */
  codeMode?: { runId: string; callId: string }
  [key: string]: Untyped
}

/** What the code tool was given as its second argument, or an empty object. */
export type CallerContext = Record<string, Untyped>

export type ApprovalRule<Input> = boolean | ((input: Input, context: Untyped) => boolean | Promise<boolean>)

export interface ToolDefinition<Id extends string, InputSchema, OutputSchema, Reply> {
  id: Id
  description?: string
  inputSchema?: InputSchema
  outputSchema?: OutputSchema
  /** An async generator's reply is the last value that it yields. */
  execute(
    input: SchemaOutput<InputSchema>,
    context: ToolContext & Required<Pick<ToolContext, 'codeMode'>>,
  ): Reply | PromiseLike<Reply> | AsyncIterable<Reply>
  /** It changes nothing. Without this, only a tool whose name plainly reads, such as `getOrder`, is no write. */
  readOnly?: boolean
  /** Running it twice with one `callId` does no harm. */
  idempotent?: boolean
  /** Two of its writes are the same when this gives equal values for their arguments, whatever else differs. */
  identity?(args: SchemaInput<InputSchema>): unknown
  /** Takes back one of its writes, for `mode.undo`. It gets what `execute` got and gave. */
  undo?(
    args: SchemaOutput<InputSchema>,
    result: Untyped,
    context: ToolContext & Required<Pick<ToolContext, 'codeMode'>>,
  ): unknown
  /** For a `policy`. Text from an `untrusted` tool needs approval to get into a write, or to an `outbound` tool. */
  labels?: readonly string[]
  /** Calls at once, across runs. */
  concurrency?: number
  /** Calls that may start in any `perMs` milliseconds, across runs. */
  rate?: { calls: number; perMs: number }
  /** Tools with the same group share their `concurrency` and `rate`. */
  group?: string
  /** Repeats a failed read or idempotent write. `attempts` includes the first. */
  retry?: { attempts: number }
  /** Calls run one at a time: this tool's if `true`, else those of all tools that name the same group. */
  serial?: boolean | string
  /** A call runs only after a yes from `onApproval`. */
  requireApproval?: ApprovalRule<SchemaOutput<InputSchema>>
  /** The same as `requireApproval`. */
  needsApproval?: ApprovalRule<SchemaOutput<InputSchema>>
}

export interface Tool<
  Id extends string = string,
  InputSchema = Untyped,
  OutputSchema = Untyped,
  Reply = unknown,
> extends Omit<ToolDefinition<Id, InputSchema, OutputSchema, Reply>, 'execute'> {
  description: string
  /** Validates the input and the reply, and rejects with a `ValidationError`. It asks for no approval. */
  execute(input?: SchemaInput<InputSchema>, context?: object): Promise<SchemaOutput<OutputSchema, Reply>>
}

/** A tool written as an object, which a code mode takes as it is. */
export type PlainTool = Partial<ToolDefinition<string, Untyped, Untyped, unknown>> & { name?: string }

/** Tools of ours, Mastra, the AI SDK, OpenAI Agents, LangChain and TanStack AI, mixed freely. */
export type ToolsInput = Readonly<Record<string, PlainTool | object>> | readonly (PlainTool | object)[]

type JsonSchemaWriter = (options?: { readonly target: string }) => Record<string, unknown>

/** A Standard Schema that can also write itself as JSON Schema. */
export interface AgentToolSchema<Input> {
  readonly '~standard': StandardSchema<Input>['~standard'] & {
    readonly jsonSchema: { readonly input: JsonSchemaWriter; readonly output: JsonSchemaWriter }
  }
}

/** A tool for the agent itself. Mastra and TanStack AI take it as it is, and the others through an adapter. */
export interface AgentTool<Input, Output> {
  id: string
  /** The same as `id`. */
  name: string
  description: string
  inputSchema: AgentToolSchema<Input>
  /** All of `context` reaches the tools. Its `abortSignal` stops the run. */
  execute(input: Input, context?: object): Promise<Output>
  /** Lets Mastra show the model the images in a result. */
  toModelOutput?(output: unknown): unknown
}
