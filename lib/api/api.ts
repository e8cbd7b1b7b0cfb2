// The `createCodeMode…` functions, for either entry.
import { isObject } from '../base/objects.js'
import { renderDeclarations } from '../prompt/declarations/index.js'
import { type InstructionsInput, renderInstructions, renderToolDescription } from '../prompt/instructions.js'
import { checkWithCore } from '../tools/core-check.js'
import type { CodeModeTransport } from '../transports/contract.js'
import { codeTool, searchTool } from './agent-tools.js'
import { checkTransport, readConfig } from './config.js'
import type { Platform } from './platform.js'
import { createRunner } from './runner.js'
import { SERVED, type Served, WITH_SEARCH } from './served.js'
import { readToolset, withSearch } from './toolset.js'
import type { CodeMode, CodeModeConfig, CodeModeTool, SearchableCodeMode } from './types.js'

export interface CodeModeApi {
  /** Makes the tool that runs a model's programs, and the instructions that teach the model to write them. */
  createCodeMode: {
    (config: CodeModeConfig & { discovery: 'search' }, transport?: CodeModeTransport): SearchableCodeMode
    (config: CodeModeConfig, transport?: CodeModeTransport): CodeMode
  }
  /** The tool alone. */
  createCodeModeTool: (config: CodeModeConfig, transport?: CodeModeTransport) => CodeModeTool
  /** The instructions alone. */
  createCodeModeInstructions: (config: CodeModeConfig, transport?: CodeModeTransport) => string
  /** The tools' declarations alone, as the text of a `.d.ts` file. */
  createCodeModeTypes: (config: CodeModeConfig, transport?: CodeModeTransport) => string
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
    const isForeign = transport !== undefined && !transport.traits
    const tools = readToolset(owner, config.tools, isForeign, config.toolApproval)
    const toolset = settings.discovery === 'search' ? withSearch(tools) : tools
    const core = platform.core()
    toolset.catalog.compiledBy(core)
    return { settings, toolset, core }
  }

  function create(owner: string, config: CodeModeConfig, chosen: CodeModeTransport | undefined): CodeMode {
    const { settings, toolset, core } = read(owner, config, chosen)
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
      unisolated: sandboxed && (sandbox as { provider?: unknown } | undefined)?.provider === 'local',
    }
    const route = { transport, core, needsWorkspace: sandboxed && !sandbox }
    const run = createRunner(settings, toolset, route)
    let runWithSearch: typeof run | undefined
    const execute: typeof run = (input, context) =>
      isObject(context) && context[WITH_SEARCH]
        ? (runWithSearch ??= createRunner(settings, withSearch(toolset), route))(input, context)
        : run(input, context)
    const served: Served = { names: toolset.shown.map(({ name }) => name), isForeign: !transport.traits }
    const search = toolset.builtins.find((builtin) => builtin.name === 'searchTools')
    let instructions: string | undefined
    return {
      tool: codeTool(id, renderToolDescription(told), execute, undefined, toolset.ids),
      get instructions() {
        return (instructions ??= renderInstructions(told))
      },
      ...(search && { searchTool: searchTool(id, search) }),
      ...{ [SERVED]: served },
    }
  }

  return {
    createCodeMode: (config, transport) => create('createCodeMode', config, transport) as SearchableCodeMode,
    createCodeModeTool: (config, transport) => create('createCodeModeTool', config, transport).tool,
    createCodeModeInstructions: (config, transport) =>
      create('createCodeModeInstructions', config, transport).instructions,
    createCodeModeTypes: (config, transport) =>
      renderDeclarations(read('createCodeModeTypes', config, transport).toolset.shown),
  }
}
