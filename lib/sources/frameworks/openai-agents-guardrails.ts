// The SDK's runner applies a tool's guardrails, so in a program we do.
import { type Fields, namedError } from '../../base/objects.js'
import type { CallScope } from '../../tools/host-tool.js'
import { tripwireEnding } from '../../tools/signals.js'

export interface Guardrail {
  name: string
  run(data: object): Promise<{ behavior?: { type: string; message?: string } }>
}

/** Gives the objection of the first guardrail that has one. A tripwire ends the run. */
export async function objectionOf(
  side: 'Input' | 'Output',
  guardrails: Guardrail[] | undefined,
  data: object,
  scope: CallScope,
): Promise<string | undefined> {
  for (const guardrail of guardrails ?? []) {
    const { name } = guardrail
    const output = await guardrail.run(data)
    const { type = 'allow', message } = output.behavior ?? {}
    if (type === 'allow') continue
    if (type !== 'throwException')
      return `guardrail "${name}" ${message ? `says: ${message}` : 'was triggered'}`
    const signal = namedError(`Tool${side}GuardrailTripwireTriggered`, `guardrail "${name}" was triggered`)
    const result = { guardrail: { type: `tool_${side.toLowerCase()}`, name }, output }
    throw tripwireEnding(Object.assign(signal, { result }) as unknown as Fields, scope)
  }
  return undefined
}
