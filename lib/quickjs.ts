// Code mode with no addon and no Node module: the core and the engine are both WebAssembly.
import type { Prepare, PreparedProgram } from './realms/prepare/contract.js'
import { type CodeModeApi, createApi } from './api/api.js'
import { loadWasmCore } from './core/wasm.js'
import { QuickJsCodeModeTransport } from './engines/quickjs/transport.js'

export * from './api/public.js'
export {
  QuickJsCodeModeTransport,
  type QuickJsCodeModeTransportOptions,
} from './engines/quickjs/transport.js'

let shared: QuickJsCodeModeTransport | undefined

let preparing: Promise<Prepare> | undefined

/** The preparer is a script of our own, and only saved programs need it outside the worker. */
async function prepareInPlace(program: string): Promise<PreparedProgram> {
  preparing ??= import('./embedded/preparer.js').then(({ preparer }) => (0, eval)(preparer) as Prepare)
  return (await preparing)(program)
}

const api = createApi({
  core: loadWasmCore,
  prepare: prepareInPlace,
  defaultTransport(sandbox) {
    if (!sandbox) return (shared ??= new QuickJsCodeModeTransport())
    throw new TypeError(
      'codemode-isolate/quickjs does not use a sandbox by itself. Leave sandbox out, pass a transport for it, ' +
        'or import createCodeMode from codemode-isolate.',
    )
  },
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
