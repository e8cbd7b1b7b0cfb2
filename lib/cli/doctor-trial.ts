// Runs one program on the transport that the argument names. Prints why that failed, or what more there is to say.
import * as root from '../index.js'
import type { CodeModeTransport } from '../engines/contract.js'

const TRANSPORTS = {
  IsolatedVmCodeModeTransport: async () => new root.IsolatedVmCodeModeTransport(),
  ProcessCodeModeTransport: async () => new root.ProcessCodeModeTransport(),
  QuickJsCodeModeTransport: async () => new (await import('../quickjs.js')).QuickJsCodeModeTransport(),
  StdioCodeModeTransport: async () => new root.StdioCodeModeTransport(),
} satisfies Record<string, () => Promise<CodeModeTransport>>

export type TriedTransport = keyof typeof TRANSPORTS

async function trial(name: TriedTransport): Promise<void> {
  const transport: CodeModeTransport = await TRANSPORTS[name]()
  const sandbox = transport.requiresSandbox ? new root.LocalSandbox() : undefined
  const answer = root.createTool({ id: 'answer', description: 'Answers.', execute: () => 42 })
  const tool = root.createCodeModeTool({ tools: { answer }, timeout: 10_000, sandbox }, transport)
  const { error, result } = await tool.execute({
    code: 'const n: number = await external_answer(); return n',
  })
  if (error) throw new Error(`${error.name}: ${error.message}`)
  if (result !== 42) throw new Error(`the program returned ${JSON.stringify(result)}, not 42`)
  if (!(transport instanceof root.ProcessCodeModeTransport)) return
  const { refused } = transport.stats()
  console.log(
    refused.length > 0
      ? `The seccomp filter is on: the helper was refused ${refused.join(', ')}.`
      : 'The seccomp filter is off, so a helper has all the rights of your user. It needs Linux on x64 or arm64, with seccomp.',
  )
}

trial(process.argv[2] as TriedTransport).catch((error: Error) => {
  console.log(error.message.replace(`${process.argv[2]}: `, ''))
  process.exitCode = 1
})
