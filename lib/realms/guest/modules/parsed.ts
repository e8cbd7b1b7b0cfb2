// Shows the gate what `parseCsv` and its kin give, so that it can check the fields that are read from that too.
import { FrameType } from '../../../core/frames.js'
import { FactsKind, parsedSource } from '../../prepare/contract.js'
import type { GlobalsModule, Kit } from '../kit.js'

/** For all that a run shows. Past it, or past the next, the gate learns only that it has missed something. */
const MAX_LENGTH = 2 ** 20
const MAX_DOCUMENT_LENGTH = 2 ** 16
/** Finding a call's line takes as long as showing this many characters. */
const CALL_COST = 1000
/** Every row has the same columns, so a few stand for a table of any size. */
const MAX_ROWS = 200
const MAX_CELL_LENGTH = 64

const globals = globalThis as Record<string, unknown>

function sampleOfTable(rows: unknown[]): string {
  const shorten = (_: string, cell: unknown): unknown =>
    typeof cell === 'string' ? cell.slice(0, MAX_CELL_LENGTH) : cell
  const sample: string[] = []
  const stride = Math.ceil(rows.length / MAX_ROWS)
  for (let index = 0, length = 0; index < rows.length && length < MAX_DOCUMENT_LENGTH; index += stride) {
    const row = JSON.stringify(rows[index], shorten)
    sample.push(row)
    length += row.length
  }
  return `[${sample.join()}]`
}

export default function parsed(kit: Kit): GlobalsModule {
  let room = MAX_LENGTH

  function jsonOf(parser: string, text: unknown, value: unknown): string {
    if (parser === 'parseCsv') return sampleOfTable(value as unknown[])
    if (typeof text !== 'string' || text.length > MAX_DOCUMENT_LENGTH) return ''
    // Aliases can make a YAML value far larger than its text.
    if (parser === 'parseYaml' && /\*\S/.test(text)) return ''
    return JSON.stringify(value) ?? ''
  }

  const send = (text: string): void => kit.port.send(FrameType.GUEST_FACTS, FactsKind.PARSED, 0, text)

  function show(parser: string, text: unknown, value: unknown): void {
    if (room < 0) return
    const json = jsonOf(parser, text, value)
    send(`${parsedSource(parser, kit.load('failures').lineOf(new Error()) ?? 0)}\n${json}`)
    room -= json.length + CALL_COST
    if (room < 0) send('')
  }

  for (const parser of kit.facts.parsers ?? []) {
    const [owner, name] =
      parser === 'JSON.parse' ? [globals.JSON as typeof globals, 'parse'] : [globals, parser]
    const parse = owner[name] as (...args: unknown[]) => unknown
    owner[name] = (...args: unknown[]): unknown => {
      const value = parse(...args)
      // A reviver makes values that are not data.
      show(parser, typeof args[1] === 'function' ? undefined : args[0], value)
      return value
    }
  }
  return {}
}
