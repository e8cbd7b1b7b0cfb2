// Reads what a server sends, more leniently than the SDK, which drops a whole message for one odd field.
import { type Fields, isObject } from '../../base/objects.js'
import { parseExactJson, withoutNonFinite } from '../../tools/lenient/exact-json.js'

/** Under this key of a stand-in's `_meta`, a call's envelope gets past the SDK's checks untouched. */
const ENVELOPE = 'codemode-isolate/envelope'

export function envelopeIn(result: Fields): Fields {
  return ((result._meta as Fields | undefined)?.[ENVELOPE] as Fields | undefined) ?? result
}

function withoutNulls(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null))
}

/** In the protocol's own objects, null is how C#, Java and Python write an absent field. */
function deeplyWithoutNulls(value: unknown): unknown {
  if (!isObject(value)) return value
  return Object.fromEntries(
    Object.entries(withoutNulls(value)).map(([key, member]) => [key, deeplyWithoutNulls(member)]),
  )
}

/** A log line without a line break of its own may come before the message. */
function parsed(text: string, parse: (json: string) => unknown): unknown {
  for (const attempt of [
    () => text,
    () => withoutNonFinite(text.slice(Math.max(text.search(/\{\s*"(jsonrpc|id|result)"/), 0))),
  ]) {
    try {
      return parse(attempt())
    } catch {
      continue
    }
  }
  return undefined
}

function repairedError(error: unknown): Fields {
  const { code, message, data } = isObject(error) ? error : ({ message: error } as Fields)
  return {
    code: Number.isInteger(code) ? code : -32603,
    message: typeof message === 'string' ? message : JSON.stringify(error),
    data,
  }
}

function isCall(method: string | undefined): boolean {
  return method === 'tools/call' || method === 'tasks/result'
}

/** Only what is used of it. PHP writes an empty object as `[]`, and hand-written servers leave fields out. */
function repairedGreeting({ protocolVersion, capabilities, instructions }: Fields): Fields {
  const tools = isObject(capabilities) && capabilities.tools
  return {
    protocolVersion,
    capabilities: tools ? { tools: { listChanged: (tools as Fields).listChanged === true } } : {},
    serverInfo: { name: '', version: '' },
    ...(typeof instructions === 'string' && { instructions }),
  }
}

function repaired(message: Fields, asked: string | undefined): Fields {
  const { id, method, params, result, error } = withoutNulls(message)
  const head = { jsonrpc: '2.0', ...(id !== undefined && { id }) }
  if (method !== undefined)
    return { ...head, method, ...(isObject(params) && { params: deeplyWithoutNulls(params) }) }
  if (error !== undefined) return { ...head, error: repairedError(error) }
  if (asked === 'initialize' && isObject(result)) return { ...head, result: repairedGreeting(result) }
  if (!isCall(asked) || (isObject(result) && result.resultType === 'input_required')) {
    return { ...head, result: deeplyWithoutNulls(result ?? {}) }
  }
  if (!isObject(result)) return head
  // A task's result is still to be fetched.
  const task = asked === 'tools/call' && isObject(result.task) && { task: deeplyWithoutNulls(result.task) }
  return { ...head, result: { resultType: 'complete', content: [], ...task, _meta: { [ENVELOPE]: result } } }
}

/**
 * The JSON-RPC messages in a text. The answer to a call that cannot be read becomes a message with only an `id`.
 * `askedBy` gives the method of the pending request with an id.
 */
export function messagesIn(text: string, askedBy: (id: unknown) => string | undefined): Fields[] {
  const listOf = (data: unknown): Fields[] =>
    [data]
      .flat()
      .filter(
        (item): item is Fields => isObject(item) && ('jsonrpc' in item || ('id' in item && 'result' in item)),
      )
  const data = parsed(text, JSON.parse)
  if (data === undefined) {
    const id =
      /^\s*\{\s*(?:"jsonrpc":\s*"2\.0",\s*)?"id":\s*(\d+)\s*,\s*"(?:jsonrpc|result|error)"|"jsonrpc":\s*"2\.0",\s*"id":\s*(\d+)\s*\}\s*$/.exec(
        text,
      )
    return id ? [{ id: Number(id[1] ?? id[2]) }] : []
  }
  // Only a tool's data keeps long integers as strings. In a schema they are bounds, and stay numbers.
  const isExact = /\d{16}/.test(text) && listOf(data).some(({ id, method }) => !method && isCall(askedBy(id)))
  return listOf(isExact ? parsed(text, parseExactJson) : data).map((message) =>
    repaired(message, askedBy(message.id)),
  )
}
