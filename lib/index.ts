import { type CodeModeApi, createApi } from './api/api.js'
import { defaultTransport } from './api/default-transport.js'
import { compilerThreads } from './checks/compiler-threads.js'
import { loadCore } from './core/load.js'
import { prepareOffThread } from './engines/preparer-threads.js'

export * from './api/public.js'
export { LocalSandbox, type LocalSandboxOptions } from './engines/sandbox/providers/local.js'
export {
  IsolatedVmCodeModeTransport,
  type IsolatedVmCodeModeTransportOptions,
} from './engines/isolate/transport.js'
export {
  ProcessCodeModeTransport,
  type ProcessCodeModeTransportOptions,
  type ProcessTransportStats,
} from './engines/process/transport.js'
export { StdioCodeModeTransport } from './engines/sandbox/transport.js'

const api = createApi({
  core: loadCore,
  defaultTransport,
  prepare: prepareOffThread,
  threads: { prepare: prepareOffThread, compiler: compilerThreads },
})

/** Makes the tool that runs a model's programs, and the instructions that teach the model to write them. */
export const createCodeMode: CodeModeApi['createCodeMode'] = api.createCodeMode
/** The tool alone. */
export const createCodeModeTool: CodeModeApi['createCodeModeTool'] = api.createCodeModeTool
/** The instructions alone. */
export const createCodeModeInstructions: CodeModeApi['createCodeModeInstructions'] =
  api.createCodeModeInstructions
/** The tools' declarations alone, as the text of a `.d.ts` file. */
export const createCodeModeTypes: CodeModeApi['createCodeModeTypes'] = api.createCodeModeTypes
