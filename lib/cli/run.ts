// `codemode-isolate run` and `codemode-isolate types`: start the servers, print one answer, stop them.
import { LOCAL_CONVERSATION } from '../adapters/mcp/conversation.js'
import { entryOf } from '../adapters/shared/entry.js'
import type { Config } from './config/config.js'
import { withGateway } from './gateway/gateway.js'
import { openStore } from './gateway/store.js'
import { UsageError } from './io/report.js'
import { forTerminal, type Permits, withoutRetry } from './retry.js'
import { printOutcome, terminalApprover } from './terminal.js'

export interface RunOptions extends Permits {
  json?: boolean
  /** Approve every call without asking. */
  yes?: boolean
  /** What the program reads as `input`. */
  input?: { value: unknown }
}

export async function run(
  program: { path: string; code: string },
  config: Config,
  options: RunOptions,
  stop: AbortSignal,
): Promise<number> {
  const { retryOf, skip, repeat } = options
  if (retryOf !== undefined && config.settings.store === undefined)
    throw new UsageError('Nothing ran: --retry-of needs codeMode.store in the config, where runs are kept.')
  // One in memory would end with this run.
  const store = config.settings.store === undefined ? undefined : await openStore(config.settings)
  try {
    return await withGateway(config, stop, async (gateway) => {
      const onApproval = terminalApprover({ yes: options.yes, canPause: store !== undefined })
      // No model reads the instructions here, and `search` only adds functions that a program may use.
      const { tool } = gateway.codeMode({
        discovery: 'search',
        onApproval,
        store,
        conversation: () => LOCAL_CONVERSATION,
      })
      const entry = entryOf(tool)!
      const caller = entry.callerOf(
        { abortSignal: stop },
        options.input && { program: { input: options.input.value } },
      )
      const given = await entry.start({ code: program.code, retryOf, skip, repeat }, caller)
      const outcome = store ? given : withoutRetry(given)
      if (options.json) console.log(JSON.stringify(outcome))
      else printOutcome(forTerminal(outcome), program.path, config.path)
      return outcome.success ? 0 : 1
    })
  } finally {
    await store?.close?.()
  }
}

export function printTypes(config: Config, globals: boolean | undefined, stop: AbortSignal): Promise<number> {
  return withGateway(config, stop, (gateway) => {
    if (gateway.isDown) return 1
    console.log(gateway.types(globals))
    return 0
  })
}
