// `mode.programs`: saved programs, for the application.
import type { Entry } from '../adapters/shared/entry.js'
import type { JsonSchema } from '../base/json-schema.js'
import type { Limits } from '../base/limits.js'
import { messageOf, namedError } from '../base/objects.js'
import { checkOptionNames, describeValue, wrongOption } from '../base/options.js'
import { type CodeModeOutcome, refusal } from '../base/outcome.js'
import { utf8Length } from '../base/text.js'
import type { Catalog } from '../core/catalog.js'
import type { Caller, CodeInput } from '../run/caller.js'
import { readSchema } from '../tools/schemas/read-schema.js'
import { serialize } from '../values/serialize.js'
import { problemWithInput, withDefaults } from './input.js'
import type { FoundProgram, Library } from './library.js'
import { SHARED } from './shelf.js'
import type { ProgramDefinition, SavedProgram } from './types.js'

const NAME = /^[\p{L}\p{N}](?:[\p{L}\p{N}\p{M} _./:-]{0,98}[\p{L}\p{N}\p{M}])?$/u
const REFUSALS = ['NotFoundError', 'ValidationError', 'StoreError', 'LimitError']

export function checkName(owner: string, name: unknown): asserts name is string {
  if (typeof name !== 'string' || !NAME.test(name))
    throw wrongOption(
      owner,
      'name',
      'up to 100 letters and digits, with spaces or _ - . / : between them',
      name,
    )
}

export function shownProgram({ savedAt, ...program }: FoundProgram): SavedProgram {
  return { ...program, savedAt: new Date(savedAt) }
}

function schemaOf(name: string, given: unknown): JsonSchema | undefined {
  try {
    const schema = readSchema(name, 'input', given)?.json
    problemWithInput(schema, {})
    return schema
  } catch (cause) {
    throw new TypeError(`programs.save: ${messageOf(cause).replace(/^Tool "[^"]*"/, 'the program')}`, {
      cause,
    })
  }
}

export class Programs {
  constructor(
    readonly library: Library,
    private readonly entry: Entry,
    private readonly catalogOf: (context?: object) => Promise<Catalog>,
    private readonly limits: Limits,
  ) {}

  async save(name: string, definition: ProgramDefinition, context?: object): Promise<SavedProgram> {
    const owner = 'programs.save'
    checkName(owner, name)
    checkOptionNames(owner, definition, ['code', 'runId', 'description', 'inputSchema', 'shared'])
    const { description, shared = false } = definition
    if (typeof description !== 'string' || description.trim() === '')
      throw wrongOption(owner, 'description', 'a text that says what the program does', description)
    if (typeof shared !== 'boolean') throw wrongOption(owner, 'shared', 'a boolean', shared)
    const conversation = shared ? SHARED : this.entry.callerOf(context).conversation
    if (conversation === undefined)
      throw new Error(
        `${owner}: this context names no conversation. Give shared: true, or see the code mode's \`conversation\``,
      )
    const code = await this.codeOf(definition, context)
    const catalog = await this.catalogOf(context)
    const inputSchema = schemaOf(name, definition.inputSchema)
    const program = {
      code,
      description,
      ...(inputSchema !== undefined && { inputSchema }),
      tools: await this.library.toolsOf(code, catalog),
      savedAt: Date.now(),
    }
    await this.library.shelf.put(conversation, name, program)
    return shownProgram({ ...program, name, shared })
  }

  /** What the code tool's entry takes to run it. Throws if it cannot run with this input. */
  async launchOf(name: string, given: unknown, caller: Caller): Promise<{ code: string; caller: Caller }> {
    const input = this.asData(given)
    const catalog = await this.catalogOf(caller.context)
    const { code, tools, inputSchema } = await this.library.open(caller.conversation, name, input, catalog)
    return { code, caller: { ...caller, program: { name, tools, input: withDefaults(inputSchema, input) } } }
  }

  async run(
    name: string,
    input: unknown,
    caller: Caller,
    retry: Omit<CodeInput, 'code'> = {},
  ): Promise<CodeModeOutcome> {
    checkName('programs.run', name)
    checkOptionNames('programs.run', retry, ['retryOf', 'skip', 'repeat'])
    let launch
    try {
      launch = await this.launchOf(name, input, caller)
    } catch (thrown) {
      if (thrown instanceof Error && REFUSALS.includes(thrown.name))
        return refusal(thrown.name, thrown.message)
      throw thrown
    }
    return this.entry.start({ ...retry, code: launch.code }, launch.caller)
  }

  /** As the program will see it. */
  asData(input: unknown = {}): unknown {
    let lost: string | undefined
    try {
      const json = serialize(input, {
        subject: 'the input',
        maxLength: this.limits.maxArgumentBytes,
        lose: (value) => (lost ??= value),
      })
      if (json !== undefined && lost === undefined) return JSON.parse(json)
    } catch (thrown) {
      throw namedError('ValidationError', `The program did not run: ${messageOf(thrown)}`)
    }
    throw namedError(
      'ValidationError',
      `The program did not run, as its input holds ${lost ?? describeValue(input)}, which is no JSON data`,
    )
  }

  private async codeOf({ code, runId }: ProgramDefinition, context?: object): Promise<string> {
    const owner = 'programs.save'
    if ((code === undefined) === (runId === undefined))
      throw new TypeError(`${owner}: give either code or runId`)
    if (runId !== undefined) {
      const run = await this.entry.stored!.runsOf(this.entry.callerOf(context)).get(runId)
      if (run) return run.code
      throw namedError(
        'NotFoundError',
        `${owner}: this conversation has no run ${describeValue(runId)}. A run that neither writes nor pauses is not stored, so give its code`,
      )
    }
    if (typeof code !== 'string' || code.trim() === '')
      throw wrongOption(owner, 'code', 'the text of a program', code)
    const { maxProgramBytes } = this.limits
    if (utf8Length(code) <= maxProgramBytes) return code
    throw namedError(
      'LimitError',
      `${owner}: the program has more than ${maxProgramBytes} bytes (limits.maxProgramBytes)`,
    )
  }
}
