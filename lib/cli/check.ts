// `codemode-isolate check`: the type check alone. No tool is called.
import { entryOf } from '../adapters/shared/entry.js'
import { MAX_TIMER_MS } from '../base/limits.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import type { Config } from './config/config.js'
import { withGateway } from './gateway/gateway.js'
import { reasonOf, UsageError } from './io/report.js'
import { printOutcome } from './terminal.js'

export function check(
  program: { path: string; code: string },
  config: Config,
  json: boolean | undefined,
  stop: AbortSignal,
): Promise<number> {
  return withGateway(config, stop, async (gateway) => {
    if (gateway.isDown) return 1
    const entry = entryOf(gateway.codeMode({ discovery: 'search', approval: undefined }).tool)!
    // The compiler's thread keeps no process alive.
    const keepAlive = setInterval(() => {}, MAX_TIMER_MS)
    try {
      const { syntaxError, error = syntaxError, warnings } = await entry.checkTypes(program.code, stop)
      const snippet = error?.line && program.code.split(/\r\n?|\n/)[error.line - 1]?.trim()
      const outcome: CodeModeOutcome = { success: !error, logs: [] }
      if (error) outcome.error = { ...error, ...(snippet && { snippet }) }
      if (warnings.length > 0) outcome.warnings = warnings
      if (json) console.log(JSON.stringify(outcome))
      else printOutcome(outcome, program.path, config.path)
      return error ? 1 : 0
    } catch (thrown) {
      throw new UsageError(`${program.path} could not be checked: ${reasonOf(thrown)}`)
    } finally {
      clearInterval(keepAlive)
    }
  })
}
