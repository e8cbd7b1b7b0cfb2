// `codemode-isolate run` and `codemode-isolate types`: start the servers, print one answer, stop them.
import { LOCAL_CONVERSATION } from '../adapters/mcp/conversation.js'
import type { Config } from './config/config.js'
import { withGateway } from './gateway/gateway.js'
import { openStore } from './gateway/store.js'
import { printOutcome, terminalApprover } from './terminal.js'

export interface RunOptions {
  json?: boolean
  /** Approve every call without asking. */
  yes?: boolean
}

export async function run(
  program: { path: string; code: string },
  config: Config,
  options: RunOptions,
  stop: AbortSignal,
): Promise<number> {
  // One in memory would end with this run, and the outcome would offer a retry that cannot be made.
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
      const outcome = await tool.execute({ code: program.code }, { abortSignal: stop })
      if (options.json) console.log(JSON.stringify(outcome))
      else printOutcome(outcome, program.path, config.path)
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
