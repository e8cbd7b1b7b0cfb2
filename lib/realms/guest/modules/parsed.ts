// Shows the gate what `parseCsv` and its kin give, so that it can check the fields that are read from that too.
import { FrameType } from '../../../core/frames.js'
import { FactsKind, parsedSource } from '../../prepare/contract.js'
import type { GlobalsModule, Kit } from '../kit.js'

/** For all that a run shows. Of a larger document the gate learns only that it has missed one. */
const MAX_LENGTH = 2 ** 20
const MAX_DOCUMENT_LENGTH = 2 ** 16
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
  const missed = new Set<string>()

  function jsonOf(parser: string, text: unknown, value: unknown): string {
    if (room < 0) return ''
    if (parser === 'parseCsv') return sampleOfTable(value as unknown[])
    // Aliases can make a YAML value far larger than its text.
    if (typeof text !== 'string' || text.length > MAX_DOCUMENT_LENGTH || /\*\S/.test(text)) return ''
    return JSON.stringify(value) ?? ''
  }

  function show(parser: string, text: unknown, value: unknown): void {
    const source = parsedSource(parser, kit.load('failures').lineOf(new Error()) ?? 0)
    if (missed.has(source)) return
    const json = jsonOf(parser, text, value)
    room -= json.length
    if (json === '') missed.add(source)
    kit.port.send(FrameType.GUEST_FACTS, FactsKind.PARSED, 0, `${source}\n${json}`)
  }

  for (const parser of kit.facts.parsers ?? []) {
    const parse = globals[parser]
    if (typeof parse !== 'function') continue
    globals[parser] = (...args: unknown[]): unknown => {
      const value: unknown = Reflect.apply(parse, undefined, args)
      show(parser, args[0], value)
      return value
    }
  }
  return {}
}
