// Lets one suite run on each transport, from a small file for each.
import { after, describe } from 'node:test'
import {
  IsolatedVmCodeModeTransport,
  LocalSandbox,
  ProcessCodeModeTransport,
  StdioCodeModeTransport,
} from 'codemode-isolate'
import { QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { runProgram } from './cases.js'

const TRANSPORTS = {
  isolate: IsolatedVmCodeModeTransport,
  process: ProcessCodeModeTransport,
  quickjs: QuickJsCodeModeTransport,
  stdio: StdioCodeModeTransport,
}

/** `config` belongs in every `createCodeMode` config. `run(code, config?, context?)` gives the outcome. */
export function openTransport(name) {
  const transport = new TRANSPORTS[name]()
  const config = name === 'stdio' ? { sandbox: new LocalSandbox() } : {}
  const run = async (code, own, context) =>
    (await runProgram(transport, code, { ...config, ...own }, context)).outcome
  return { name, transport, config, run }
}

/** Calls `defineTests` with what `openTransport` gives. A few tests run at once, to overlap their waits. */
export function describeOn(name, subject, defineTests) {
  describe(`${subject}: ${name}`, { concurrency: 3 }, () => {
    const opened = openTransport(name)
    after(() => opened.transport.close())
    defineTests(opened)
  })
}
