// The `createCodeMode…` functions, for either entry.
import { isObject } from '../base/objects.js'
import { wrongOption } from '../base/options.js'
import { renderGlobals } from '../prompt/declarations/globals.js'
import { renderDeclarations } from '../prompt/declarations/index.js'
import { type InstructionsInput, renderInstructions, renderToolDescription } from '../prompt/instructions.js'
import type { CodeModeStore } from '../stores/store.js'
import { checkWithCore } from '../tools/core-check.js'
import type { CodeModeTransport } from '../engines/contract.js'
import { asGiven } from '../engines/drive.js'
import { codeTool, searchTool } from './agent-tools.js'
import { inspectionOf, learningOf, typeCheckOf } from './checks.js'
import { checkTransport, readConfig } from './config.js'
import { createExecution } from './execution.js'
import type { Platform } from './platform.js'
import type { Entry } from '../adapters/shared/entry.js'
import { callerReader } from './caller.js'
import { durableRuns, storageOf, valueBuiltins } from './storage.js'
import { readToolset, withBuiltins, withSearch } from './toolset.js'
import type { CodeMode, CodeModeConfig, CodeModeTool, DurableCodeMode, SearchableCodeMode } from './types.js'

type DurableConfig = CodeModeConfig & { store: CodeModeStore }

export interface CodeModeApi {
  /** Makes the tool that runs a model's programs, and the instructions that teach the model to write them. */
  createCodeMode: {
    (
      config: DurableConfig & { discovery: 'search' },
      transport?: CodeModeTransport,
    ): DurableCodeMode & SearchableCodeMode
    (config: DurableConfig, transport?: CodeModeTransport): DurableCodeMode
    (config: CodeModeConfig & { discovery: 'search' }, transport?: CodeModeTransport): SearchableCodeMode
    (config: CodeModeConfig, transport?: CodeModeTransport): CodeMode
  }
  /** The tool alone. */
  createCodeModeTool: (config: CodeModeConfig, transport?: CodeModeTransport) => CodeModeTool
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

/** @internal */
export function createApi(platform: Platform): CodeModeApi {
  checkWithCore(() => platform.core())

  function read(owner: string, config: CodeModeConfig, transport: CodeModeTransport | undefined) {
    const settings = readConfig(owner, config)
    checkTransport(owner, transport)
    const chosen = transport && asGiven(transport)
    const isForeign = chosen !== undefined && !chosen.traits
    const tools = readToolset(owner, config.tools, isForeign, config.toolApproval)
    const core = platform.core()
    const storage = storageOf(settings, core)
    const withValues = storage ? withBuiltins(tools, valueBuiltins(storage)) : tools
    const learning = learningOf(settings)
    const toolset = settings.discovery === 'search' ? withSearch(withValues, learning?.annotate) : withValues
    toolset.catalog.compiledBy(core)
    return { settings, toolset, core, storage, learning, chosen }
  }

  function create(owner: string, config: CodeModeConfig, given: CodeModeTransport | undefined): CodeMode {
    const { settings, toolset, core, storage, learning, chosen } = read(owner, config, given)
    const { id, discovery, timeout, limits, sandbox } = settings
    const transport = chosen ?? platform.defaultTransport(sandbox)
    const sandboxed = requiresSandbox(transport)
    const told: InstructionsInput = {
      id,
      tools: toolset.shown,
      discovery,
      timeout,
      limits,
      traits: transport.traits,
      durable: storage !== undefined,
      unisolated: sandboxed && (sandbox as { provider?: unknown } | undefined)?.provider === 'local',
    }
    const inspect = inspectionOf(owner, settings, toolset, platform, !transport.traits)
    const route = { transport, core, inspect, learning, needsWorkspace: sandboxed && !sandbox }
    const entry: Entry = {
      ...createExecution(settings, toolset, route, storage),
      callerOf: callerReader(settings),
      toolIds: toolset.ids,
      functionNames: toolset.shown.map(({ name }) => name),
      isForeign: !transport.traits,
      checkTypes: async (program, signal) =>
        typeCheckOf('check', settings, toolset, platform).check(
          program,
          toolset.catalog.builtinNames,
          signal,
        ),
    }
    const search = toolset.builtins.find((builtin) => builtin.name === 'searchTools')
    let instructions: string | undefined
    return {
      tool: codeTool(id, renderToolDescription(told), entry),
      get instructions() {
        return (instructions ??= renderInstructions(told))
      },
      ...(search && { searchTool: searchTool(id, search, entry) }),
      ...(storage && durableRuns(storage, entry, (conversation) => learning?.forget(conversation))),
    }
  }

  function types(given: CodeModeConfig & { globals?: boolean }, transport?: CodeModeTransport): string {
    const owner = 'createCodeModeTypes'
    const hasOption = isObject(given) && 'globals' in given
    const { globals = false, ...rest } = hasOption ? given : {}
    const config = hasOption ? (rest as CodeModeConfig) : given
    if (typeof globals !== 'boolean') throw wrongOption(owner, 'globals', 'a boolean', globals)
    const { shown, catalog } = read(owner, config, transport).toolset
    return renderDeclarations(shown) + (globals ? `\n\n${renderGlobals(catalog.builtinNames)}` : '')
  }

  return {
    createCodeMode: (config, transport) =>
      create('createCodeMode', config, transport) as DurableCodeMode & SearchableCodeMode,
    createCodeModeTool: (config, transport) => create('createCodeModeTool', config, transport).tool,
    createCodeModeInstructions: (config, transport) =>
      create('createCodeModeInstructions', config, transport).instructions,
    createCodeModeTypes: types,
  }
}
