// `codemode-isolate runs undo`. A server's tools come without an undo, so the config says which call is one.
import { inConversation } from '../adapters/mcp/conversation.js'
import { shownArguments } from '../adapters/mcp/approval.js'
import { entryOf } from '../adapters/shared/entry.js'
import type { RunRecord, UndoneWrite, UndoReport } from '../run/types.js'
import type { ToolContext } from '../tools/types.js'
import type { Config } from './config/config.js'
import { filledIn } from './config/undo-config.js'
import { type Gateway, withGateway } from './gateway/gateway.js'
import type { OpenStore } from './gateway/store.js'
import { UsageError } from './io/report.js'
import { printable } from './terminal.js'

interface Callable {
  id: string
  execute(input: unknown, context: ToolContext): unknown
}

function toolsWithUndo(gateway: Gateway, { settings, path }: Config, run: RunRecord): object[] {
  const tools = gateway.tools() as Callable[]
  const byId = new Map(tools.map((tool) => [tool.id, tool]))
  for (const [id, rule] of settings.undo) {
    const missing = [id, rule.tool].find((each) => !byId.has(each))
    // A server that is down matters only if the run has used it.
    if (missing && (!gateway.notice || run.calls.some(({ tool }) => tool === id)))
      throw new UsageError(
        `Nothing was undone, as codeMode.undo in ${path} names ${missing}, which is no tool. ${gateway.notice ?? ''}`.trim(),
      )
  }
  return tools.map((tool) => {
    const rule = settings.undo.get(tool.id)
    const inverse = rule && byId.get(rule.tool)
    if (!inverse) return tool
    const undo = (args: unknown, result: unknown, context: ToolContext): unknown =>
      inverse.execute(filledIn(rule.input, { args, result }), context)
    return { ...tool, undo }
  })
}

function lineOf(list: string, { tool, args, reason, undo }: UndoneWrite): string {
  const why = reason ?? (undo?.error && `${undo.state}, call ${undo.callId}: ${undo.error.message}`)
  return printable(`${list.padEnd(8)}  ${tool} ${shownArguments(args)}${why ? `  (${why})` : ''}`)
}

function print(report: UndoReport): void {
  const lists = Object.entries(report) as [string, UndoneWrite[]][]
  for (const [list, writes] of lists) for (const write of writes) console.log(lineOf(list, write))
  console.log(lists.map(([list, writes]) => `${writes.length} ${list}`).join(', '))
}

/** Gives 0 only if no write is left. */
export function undo(
  run: RunRecord,
  config: Config,
  store: OpenStore,
  json: boolean | undefined,
  stop: AbortSignal,
): Promise<number> {
  if (config.settings.undo.size === 0)
    throw new UsageError(
      `${config.path} has no codeMode.undo, which says what call takes back a tool's write. See docs/undo.md.`,
    )
  return withGateway(config, stop, async (gateway) => {
    const entry = entryOf(gateway.codeMode({ store, tools: toolsWithUndo(gateway, config, run) }).tool)!
    const report = await entry.stored!.undo(
      run.runId,
      entry.callerOf({ abortSignal: stop }, inConversation(run.conversation)),
    )
    if (json) console.log(JSON.stringify(report))
    else print(report)
    return report.failed.length + report.standing.length === 0 ? 0 : 1
  })
}
