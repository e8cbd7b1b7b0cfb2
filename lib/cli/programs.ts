// `codemode-isolate programs`: the saved programs in the config's store. It saves them for all conversations.
import { LOCAL_CONVERSATION } from '../adapters/mcp/conversation.js'
import type { DurableCodeMode } from '../api/types.js'
import { createCodeMode } from '../index.js'
import type { CodeModePrograms, SavedProgram } from '../programs/types.js'
import type { Invocation } from './arguments.js'
import type { Config } from './config/config.js'
import { JsonNode } from './config/json-node.js'
import { forTerminal } from './retry.js'
import { withGateway } from './gateway/gateway.js'
import { type OpenStore, withStore } from './gateway/store.js'
import { reasonOf, report, UsageError } from './io/report.js'
import { readTextFile } from './io/text-file.js'
import { printable, printOutcome, terminalApprover } from './terminal.js'

const conversation = (): string => LOCAL_CONVERSATION

function summaryOf({ name, description, tools }: SavedProgram): string {
  return `${name}  ${description.split('\n')[0]}  [${tools.join(', ')}]`
}

async function look(
  programs: CodeModePrograms,
  { operands: [action, name], json }: Invocation,
): Promise<number> {
  const all = await programs.list()
  if (action === 'list') {
    if (json) console.log(JSON.stringify(all))
    else if (all.length === 0) report('No program has been saved.')
    else for (const program of all) console.log(printable(summaryOf(program)))
    return 0
  }
  const program = all.find((each) => each.name === name)
  if (!program)
    throw new UsageError(`There is no program "${printable(name!)}". See codemode-isolate programs list.`)
  if (action === 'delete') return programs.delete(program.name).then(() => 0)
  const input = program.inputSchema === undefined ? '' : `Input: ${JSON.stringify(program.inputSchema)}\n`
  console.log(
    json
      ? JSON.stringify(program)
      : printable(`${summaryOf(program)}\n${input}\n${program.code.replaceAll('\r\n', '\n')}`),
  )
  return 0
}

async function save(
  config: Config,
  store: OpenStore,
  invocation: Invocation,
  stop: AbortSignal,
): Promise<number> {
  const {
    operands: [, name, file, surplus],
    description,
    schema,
  } = invocation
  if (!file || surplus !== undefined || !description)
    throw new UsageError('programs save needs a name, one program file and --description TEXT.')
  const code = await readTextFile(file)
  const inputSchema =
    schema === undefined ? undefined : (JsonNode.parse(schema, await readTextFile(schema)).value as object)
  return withGateway(config, stop, async (gateway) => {
    const { programs } = gateway.codeMode({ store, conversation }) as DurableCodeMode
    const saved = await programs
      .save(name!, { code, description, inputSchema, shared: true })
      .catch((error: unknown) => {
        throw new UsageError([reasonOf(error), gateway.notice].filter(Boolean).join(' '))
      })
    report(printable(`Saved ${summaryOf(saved)}`))
    return 0
  })
}

function run(
  config: Config,
  store: OpenStore,
  { operands, input, yes, json, retryOf, skip, repeat }: Invocation,
  stop: AbortSignal,
): Promise<number> {
  return withGateway(config, stop, async (gateway) => {
    const onApproval = terminalApprover({ yes, canPause: true })
    const { programs } = gateway.codeMode({
      discovery: 'search',
      store,
      conversation,
      onApproval,
    }) as DurableCodeMode
    const outcome = await programs.run(
      operands[1]!,
      input?.value,
      { abortSignal: stop },
      { retryOf, skip, repeat },
    )
    if (json) console.log(JSON.stringify(outcome))
    else printOutcome(forTerminal(outcome), operands[1]!, config.path)
    return outcome.success ? 0 : 1
  })
}

export async function programs(config: Config, invocation: Invocation, stop: AbortSignal): Promise<number> {
  if (config.settings.store === undefined)
    throw new UsageError(`${config.path} has no codeMode.store to keep programs in.`)
  return withStore(config.settings, async (store) => {
    const [action] = invocation.operands
    if (action === 'save') return save(config, store, invocation, stop)
    if (action === 'run') return run(config, store, invocation, stop)
    return look(createCodeMode({ tools: [], store, conversation }).programs, invocation)
  })
}
