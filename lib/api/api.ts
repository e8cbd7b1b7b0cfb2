// The `createCodeMode…` functions, for either entry.
import { isObject } from '../base/objects.js'
import { wrongOption } from '../base/options.js'
import { renderGlobals } from '../prompt/declarations/globals.js'
import { renderDeclarations } from '../prompt/declarations/index.js'
import { type InstructionsInput, renderInstructions, renderToolDescription } from '../prompt/instructions.js'
import { programBuiltins } from '../programs/builtins.js'
import { Library } from '../programs/library.js'
import { Programs } from '../programs/programs.js'
import { Schedules } from '../programs/schedules.js'
import type { CodeModeStore } from '../stores/store.js'
import { checkWithCore } from '../tools/core-check.js'
import type { CodeModeTransport } from '../engines/contract.js'
import { asGiven } from '../engines/drive.js'
import { codeTool, searchTool } from './agent-tools.js'
import { inspectionOf, learningOf, typeCheckOf } from './checks.js'
import { checkTransport, readConfig } from './config.js'
import { createExecution } from './execution.js'
import { drain, jobControls, jobsOf, WAIT_FOR } from './jobs.js'
import type { DrainOptions } from '../jobs/types.js'
import { programControls } from './programs.js'
import type { Platform } from './platform.js'
import type { Entry } from '../adapters/shared/entry.js'
import { callerReader } from './caller.js'
import { durableRuns, storageOf, valueBuiltins } from './storage.js'
import type { Toolset } from './toolset.js'
import { Toolsets } from './toolsets.js'
import type { Carriage } from './runner.js'
import { callerContext } from './context.js'
import type { CallerContext } from '../tools/types.js'
import type {
  CodeMode,
  CodeModeConfig,
  CodeModeTool,
  DurableCodeMode,
  JobsCodeMode,
  SearchableCodeMode,
} from './types.js'

type DurableConfig<Context extends object> = CodeModeConfig<Context> & { store: CodeModeStore }

export interface CodeModeApi {
  /** Makes the tool that runs a model's programs, and the instructions that teach the model to write them. */
  createCodeMode: {
    <Context extends object = CallerContext>(
      config: DurableConfig<Context> & { jobs: object; discovery: 'search' },
      transport?: CodeModeTransport,
    ): JobsCodeMode<Context> & SearchableCodeMode<Context>
    <Context extends object = CallerContext>(
      config: DurableConfig<Context> & { jobs: object },
      transport?: CodeModeTransport,
    ): JobsCodeMode<Context>
    <Context extends object = CallerContext>(
      config: DurableConfig<Context> & { discovery: 'search' },
      transport?: CodeModeTransport,
    ): DurableCodeMode<Context> & SearchableCodeMode<Context>
    <Context extends object = CallerContext>(
      config: DurableConfig<Context>,
      transport?: CodeModeTransport,
    ): DurableCodeMode<Context>
    <Context extends object = CallerContext>(
      config: CodeModeConfig<Context> & { discovery: 'search' },
      transport?: CodeModeTransport,
    ): SearchableCodeMode<Context>
    <Context extends object = CallerContext>(
      config: CodeModeConfig<Context>,
      transport?: CodeModeTransport,
    ): CodeMode<Context>
  }
  /** The tool alone. */
  createCodeModeTool: <Context extends object = CallerContext>(
    config: CodeModeConfig<Context>,
    transport?: CodeModeTransport,
  ) => CodeModeTool<Context>
  /** The instructions alone. */
  createCodeModeInstructions: (config: CodeModeConfig, transport?: CodeModeTransport) => string
  /** The tools' declarations alone, as the text of a `.d.ts` file. `globals` adds all else that a program has. */
  createCodeModeTypes: (
    config: CodeModeConfig & { globals?: boolean },
    transport?: CodeModeTransport,
  ) => string
}

/** By Mastra's contract, a transport that does not say requires one. */
function requiresSandbox({ requiresSandbox, traits }: CodeModeTransport): boolean {
  return requiresSandbox ?? traits === undefined
}

function fixedToolset(owner: string, toolsets: Toolsets): Toolset {
  if (!toolsets.vary) return toolsets.common
  throw new TypeError(
    `${owner}: \`tools\` is a function, so what the model is told depends on the caller. Use \`await mode.instructionsFor(context)\``,
  )
}

/** @internal */
export function createApi(platform: Platform): CodeModeApi {
  checkWithCore(() => platform.core())

  function read(owner: string, config: CodeModeConfig, transport: CodeModeTransport | undefined) {
    const settings = readConfig(owner, config)
    checkTransport(owner, transport)
    const chosen = transport && asGiven(transport)
    const isForeign = chosen !== undefined && !chosen.traits
    const core = platform.core()
    const storage = storageOf(settings, core)
    const learning = learningOf(settings)
    const builtins = storage ? [...valueBuiltins(storage), ...(settings.jobs ? [WAIT_FOR] : [])] : []
    const library = storage && new Library(storage, platform.prepare)
    // Someone else's transport cannot load a program into a run.
    if (library && !isForeign) builtins.push(...programBuiltins(library))
    const toolsets = new Toolsets(config, {
      owner,
      settings,
      core,
      isForeign,
      builtins,
      annotate: learning?.annotate,
    })
    return { settings, toolsets, core, storage, library, learning, chosen }
  }

  function create(owner: string, config: CodeModeConfig, given: CodeModeTransport | undefined): CodeMode {
    const { settings, toolsets, core, storage, library, learning, chosen } = read(owner, config, given)
    const { id, discovery, timeout, limits, sandbox } = settings
    const transport = chosen ?? platform.defaultTransport(sandbox)
    const sandboxed = requiresSandbox(transport)
    const told: InstructionsInput = {
      id,
      tools: toolsets.common.shown,
      discovery,
      timeout,
      limits,
      traits: transport.traits,
      durable: storage !== undefined,
      approval: settings.approval,
      jobMs: settings.jobs?.maxMs,
      unisolated: sandboxed && (sandbox as { provider?: unknown } | undefined)?.provider === 'local',
    }
    const carriage: Carriage = {
      transport,
      core,
      learning,
      needsWorkspace: sandboxed && !sandbox,
      inspectionOf: (toolset) => inspectionOf(owner, settings, toolset, platform, !transport.traits),
    }
    const { common } = toolsets
    const written = new WeakMap<Toolset, string>()
    function instructionsOf(toolset: Toolset): string {
      if (!written.has(toolset)) written.set(toolset, renderInstructions({ ...told, tools: toolset.shown }))
      return written.get(toolset)!
    }
    const entry: Entry = {
      ...createExecution(settings, toolsets, carriage, storage),
      callerOf: callerReader(settings),
      commonToolIds: common.ids,
      toolsVary: toolsets.vary,
      async toolsOf(context) {
        const toolset = await toolsets.of(callerContext(context))
        return {
          ids: toolset.ids,
          names: toolset.shown.map(({ name }) => name),
          instructions: () => instructionsOf(toolset),
        }
      },
      isForeign: !transport.traits,
      checkTypes: async (program, signal) =>
        typeCheckOf('check', settings, common, platform).check(program, common.catalog.builtinNames, signal),
    }
    const durable = storage && durableRuns(storage, entry, (conversation) => learning?.forget(conversation))
    const jobs = jobsOf(owner, settings, storage, entry)
    const catalogOf = async (context?: object) => (await toolsets.of(callerContext(context))).catalog
    const programs = library && new Programs(library, entry, catalogOf, limits)
    const schedules = jobs && new Schedules(storage!, programs!, jobs)
    if (owner !== 'createCodeModeInstructions') for (const listening of [jobs, schedules]) listening?.listen()
    const mode = {
      tool: codeTool(id, renderToolDescription(told), entry),
      instructionsFor: async (context?: object) => instructionsOf(await toolsets.of(callerContext(context))),
      ...(programs && { programs: programControls(programs, schedules, entry) }),
      ...(discovery === 'search' && { searchTool: searchTool(id, toolsets, entry) }),
      ...durable,
      ...(jobs && jobControls(jobs, entry, durable!.runs)),
      drain: (options?: DrainOptions) => drain(settings, jobs, options),
    }
    return Object.defineProperty(mode, 'instructions', {
      get: () => instructionsOf(fixedToolset(owner, toolsets)),
      // So that a spread does not throw.
      enumerable: !toolsets.vary,
      configurable: true,
    }) as CodeMode
  }

  function types(given: CodeModeConfig & { globals?: boolean }, transport?: CodeModeTransport): string {
    const owner = 'createCodeModeTypes'
    const hasOption = isObject(given) && 'globals' in given
    const { globals = false, ...rest } = hasOption ? given : {}
    const config = hasOption ? (rest as CodeModeConfig) : given
    if (typeof globals !== 'boolean') throw wrongOption(owner, 'globals', 'a boolean', globals)
    const { shown, catalog } = fixedToolset(owner, read(owner, config, transport).toolsets)
    return renderDeclarations(shown) + (globals ? `\n\n${renderGlobals(catalog.builtinNames)}` : '')
  }

  return {
    createCodeMode: ((config: CodeModeConfig, transport?: CodeModeTransport) =>
      create('createCodeMode', config, transport)) as CodeModeApi['createCodeMode'],
    createCodeModeTool: ((config: CodeModeConfig, transport?: CodeModeTransport) =>
      create('createCodeModeTool', config, transport).tool) as CodeModeApi['createCodeModeTool'],
    createCodeModeInstructions: (config, transport) =>
      create('createCodeModeInstructions', config, transport).instructions,
    createCodeModeTypes: types,
  }
}
