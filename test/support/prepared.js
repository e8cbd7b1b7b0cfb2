// Runs the shipped preparer, and what it produces, in contexts that hold nothing but the language's builtins.
import vm from 'node:vm'
import { preparer } from '../../dist/embedded/preparer.js'
import { toSourcePosition } from '../../dist/realms/guest/support/positions.js'

const prepareInContext = vm.runInNewContext(preparer)

export function prepare(source) {
  const { code, facts } = prepareInContext(source)
  return { code, ...JSON.parse(facts) }
}

/** `step(value)` stands for a tool: it records its argument, then resolves to it or rejects with it. */
export async function run(source) {
  const { code, error, warnings = [], shifts } = prepare(source)
  const outcome = { steps: [], logs: [], warnings }
  if (error) return { ...outcome, error }

  const log = (value) => void outcome.logs.push(String(value))
  const step = async (value) => {
    outcome.steps.push(value)
    if (value === 'fail') throw new Error('step failed')
    return value
  }
  const globals = { step, console: { log, error: log }, setTimeout }
  const program = vm.runInNewContext(code, globals, { filename: 'program.ts' })
  try {
    const json = JSON.stringify(await program())
    return { ...outcome, result: json && JSON.parse(json) }
  } catch ({ name, message, stack }) {
    const [, line, column] = /program\.ts:(\d+):(\d+)/.exec(stack) ?? []
    return { ...outcome, error: { name, message, ...toSourcePosition(Number(line), Number(column), shifts) } }
  }
}
