// The public types of tools and their schemas.

export interface SchemaIssue {
  readonly message: string
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined
}

export type SchemaVerdict<Value = unknown> =
  { readonly value: Value; readonly issues?: undefined } | { readonly issues: readonly SchemaIssue[] }

/** A schema of zod, valibot, arktype or another library that follows https://standardschema.dev. */
export interface StandardSchema<Input = unknown, Output = Input> {
  readonly '~standard': {
    readonly version: 1
    readonly vendor: string
    readonly validate: (value: unknown) => SchemaVerdict<Output> | Promise<SchemaVerdict<Output>>
    readonly types?: { readonly input: Input; readonly output: Output } | undefined
  }
}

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
  [key: string]: Untyped
}

export type ApprovalRule<Input> = boolean | ((input: Input, context: Untyped) => boolean | Promise<boolean>)

export interface ToolDefinition<Id extends string, InputSchema, OutputSchema, Reply> {
  id: Id
  description?: string
  inputSchema?: InputSchema
  outputSchema?: OutputSchema
  /** An async generator's reply is the last value that it yields. */
  execute(
    input: SchemaOutput<InputSchema>,
    context: ToolContext,
  ): Reply | PromiseLike<Reply> | AsyncIterable<Reply>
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
