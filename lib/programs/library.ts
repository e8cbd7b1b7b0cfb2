// The saved programs that a conversation can see: its own, and those that all share.
import { LRUCache } from 'lru-cache'
import type { JsonSchema } from '../base/json-schema.js'
import { MIB } from '../base/limits.js'
import { namedError } from '../base/objects.js'
import { describeValue } from '../base/options.js'
import { withinTimeout } from '../base/timeout.js'
import { warnHost } from '../base/warn-host.js'
import type { Catalog } from '../core/catalog.js'
import type { Storage } from '../durable/durable-call.js'
import { toolsNamedIn } from '../durable/terms.js'
import type { PreparedProgram, ProgramFacts } from '../realms/prepare/contract.js'
import { problemWithInput, withDefaults } from './input.js'
import { SHARED, Shelf, UnreadableError } from './shelf.js'

const MAX_NAMES_SHOWN = 30

/** Part of the stored format. */
export interface StoredProgram {
  code: string
  description: string
  inputSchema?: JsonSchema
  /** The ids of the tools that it named when it was saved. It may call no other, whatever is added later. */
  tools: string[]
  /** In milliseconds since the epoch. */
  savedAt: number
}

export interface FoundProgram extends StoredProgram {
  name: string
  shared: boolean
}

export type Preparer = (code: string, signal: AbortSignal) => Promise<PreparedProgram>

const prepared = new LRUCache<string, PreparedProgram>({
  maxSize: 4 * MIB,
  sizeCalculation: ({ code }, source) => code.length + source.length,
})

const invalid = (message: string): Error => namedError('ValidationError', message)

export class Library {
  readonly shelf: Shelf<StoredProgram>

  constructor(
    private readonly storage: Storage,
    private readonly preparer: Preparer,
  ) {
    this.shelf = new Shelf(storage, 'programs')
  }

  async prepare(code: string): Promise<{ code: string; facts: ProgramFacts }> {
    const program =
      prepared.get(code) ??
      (await withinTimeout(this.storage.timeout, undefined, (signal) => this.preparer(code, signal)))
    prepared.set(code, program)
    return { code: program.code, facts: JSON.parse(program.facts) as ProgramFacts }
  }

  /** The ids of its tools. Throws for a program that could not run. */
  async toolsOf(code: string, catalog: Catalog): Promise<string[]> {
    const { error, names, probed = [], dynamic } = (await this.prepare(code)).facts
    if (error)
      throw namedError(
        error.name,
        `The program was not saved. ${error.line ? `Line ${error.line}: ` : ''}${error.message}`,
      )
    const { tools } = catalog
    const missing = names.filter(
      (name) => !probed.includes(name) && !tools.some((tool) => tool.name === name),
    )
    if (missing.length > 0)
      throw invalid(`The program was not saved, as this code mode has no ${missing.join(', ')}`)
    if (dynamic && /\brunProgram\s*\(/.test(code) && !/\b(function|const|let)\s+runProgram\b/.test(code))
      throw invalid('The program was not saved, as a saved program cannot run another')
    // A name in a comment is no call, unless the program looks its tools up by their names.
    return dynamic
      ? toolsNamedIn(code, catalog)
      : tools.filter(({ name }) => names.includes(name)).map(({ id }) => id)
  }

  async find(conversation: string | undefined, name: string): Promise<FoundProgram | undefined> {
    for (const owner of ownersFor(conversation)) {
      const program = await this.shelf.get(owner, name)
      if (program) return { ...program, name, shared: owner === SHARED }
    }
    return undefined
  }

  /** One that cannot be read is left out with a warning, so that it hides no other. */
  async list(conversation: string | undefined): Promise<FoundProgram[]> {
    const found = await Promise.all(
      (await this.names(conversation)).map((name) => this.find(conversation, name).catch(warnIfUnreadable)),
    )
    return found.filter((program) => program !== undefined)
  }

  /** Throws unless the program is there, has its tools, and takes this input. */
  async open(
    conversation: string | undefined,
    name: string,
    input: unknown,
    catalog: Catalog,
  ): Promise<FoundProgram> {
    const program = await this.find(conversation, name)
    if (!program) throw await this.notFound(conversation, name)
    const subject = `The program ${JSON.stringify(name)} did not run`
    const missing = toolsMissingFrom(catalog, program)
    if (missing.length > 0)
      throw invalid(`${subject}, as it uses ${missing.join(', ')}, which this code mode does not have`)
    const problem = problemWithInput(program.inputSchema, withDefaults(program.inputSchema, input))
    if (problem !== undefined) throw invalid(`${subject}, as its input is wrong: ${problem}`)
    return program
  }

  private async names(conversation: string | undefined): Promise<string[]> {
    const lists = await Promise.all(ownersFor(conversation).map((owner) => this.shelf.names(owner)))
    return [...new Set(lists.flat())].sort()
  }

  private async notFound(conversation: string | undefined, name: string): Promise<Error> {
    const names = (await this.names(conversation)).map((each) => JSON.stringify(each))
    const more = names.length > MAX_NAMES_SHOWN ? `, and ${names.length - MAX_NAMES_SHOWN} more` : ''
    const others =
      names.length > 0
        ? `There are: ${names.slice(0, MAX_NAMES_SHOWN).join(', ')}${more}`
        : 'None has been saved'
    return namedError('NotFoundError', `There is no program ${describeValue(name)}. ${others}.`)
  }
}

export function toolsMissingFrom(catalog: Catalog, { tools }: StoredProgram): string[] {
  return tools.filter((id) => !catalog.tools.some((tool) => tool.id === id))
}

function warnIfUnreadable(thrown: unknown): undefined {
  if (!(thrown instanceof UnreadableError)) throw thrown
  warnHost(`${thrown.message}, so it is not listed`)
  return undefined
}

function ownersFor(conversation: string | undefined): string[] {
  return conversation ? [conversation, SHARED] : [SHARED]
}
