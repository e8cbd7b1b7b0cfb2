// The reads that were found, and which of them the gate is to hold against the data.
import type { DataSource, FieldRead } from './contract.js'
import { Cursor } from './text.js'
import type { Node } from './tree.js'
import { both, type Data, type Fallback, type Guard, isOwn, MAX_CHOICES, type Value } from './reads-values.js'

const MAX_READS = 200
const MAX_MENTIONED = 500
const MAX_NAME_LENGTH = 64
/** Replies have these only when something went wrong. */
const ERROR_FIELD = /^(?:is_?)?err(?:ors?)?(?:_?(?:message|code))?$/i
/** A last page has none. */
const CURSOR_FIELD = /cursor|token|^next/i

const NEEDS: Record<Fallback, FieldRead['needs']> = {
  value: 'nested',
  flag: 'flag',
  list: 'list',
  number: 'number',
  amount: undefined,
}

interface Read {
  name: string
  offset: number
  sources: { data: Data; when: Guard }[]
  /** It may be of something else, which does have the field. */
  isAmbiguous: boolean
}

export class FoundReads {
  /** Fields that the program sets on objects of unknown origin, which may be data. */
  readonly assigned = new Set<string>()
  /** The program's strings, any of which may become a key. */
  readonly strings = new Set<string>()
  private readonly reads = new Map<string, Read>()

  /** `key` is the node that names the field. */
  note(key: Node, name: string, object: Value, guard: Guard): void {
    const id = `${key.start} ${name}`
    let read = this.reads.get(id)
    if (!read) this.reads.set(id, (read = { name, offset: key.start, sources: [], isAmbiguous: false }))
    read.isAmbiguous ||= read.sources.length > MAX_CHOICES
    if (read.isAmbiguous) return
    for (const { thing, when } of object) {
      if (thing.kind === 'data') {
        const all = both(guard, when)
        if (!read.sources.some((old) => old.data === thing && old.when.length === 0))
          read.sources.push({ data: thing, when: all })
      } else if (isOwn(thing)) {
        if (thing.kind === 'object' && !thing.fields.has(name) && thing.rest.length === 0)
          this.note(key, name, thing.spread, both(guard, when))
        else read.isAmbiguous ||= thing.kind === 'object' || name === 'length' || name === 'size'
      } else read.isAmbiguous ||= thing.kind === 'unknown'
    }
  }

  toFacts(text: string): { reads: FieldRead[]; mentioned: string[] } {
    const cursor = new Cursor(text)
    const covered = new Set<Data>()
    const facts: FieldRead[] = []
    const mentioned = new Set<string>()
    for (const read of [...this.reads.values()].sort((a, b) => a.offset - b.offset)) {
      const { name, offset, sources } = read
      if (!this.counts(read) || facts.length === MAX_READS) {
        if (sources.length > 0 || read.isAmbiguous) mentioned.add(name)
        continue
      }
      const fields = sources.map(({ data }) => data.child(name))
      if (fields.every((field) => covered.has(field))) continue
      if (sources.length === 1 && sources[0]!.when.length === 0) covered.add(fields[0]!)
      const { line } = cursor.moveTo(offset)
      facts.push({ name, line, from: sources.map(sourceFact), ...allowanceFor(name, fields) })
    }
    const names = [...mentioned, ...this.strings].filter(({ length }) => length <= MAX_NAME_LENGTH)
    return { reads: facts, mentioned: names.slice(0, MAX_MENTIONED) }
  }

  /** Whether the program may have put something of its own there. */
  isChanged(data: Data): boolean {
    return (
      !data.isTracked ||
      (this.assigned.size > 0 && data.path.some((step) => this.assigned.has(step as string)))
    )
  }

  private counts({ name, sources, isAmbiguous }: Read): boolean {
    if (isAmbiguous || sources.length === 0 || name.length > MAX_NAME_LENGTH) return false
    if (name in Object.prototype || ERROR_FIELD.test(name)) return false
    return sources.every(({ data }) => !this.isChanged(data.child(name)))
  }
}

/** How far the program allows for the absence of a field. */
function allowanceFor(name: string, fields: Data[]): Pick<FieldRead, 'probed' | 'needs' | 'alternatives'> {
  const probed = fields.some(({ isProbed }) => isProbed)
  const isCursor = CURSOR_FIELD.test(name)
  if (!probed && !isCursor && !fields.some(({ isDoubted }) => isDoubted)) return {}
  const { fallback, isAdjustment, alternatives } = fields.find((field) => field.fallback) ?? fields[0]!
  const needs =
    !fallback || isCursor ? 'name' : fallback === 'amount' && isAdjustment ? 'number' : NEEDS[fallback]
  const others = [...alternatives].filter((other) => !fields.includes(other)).slice(0, MAX_CHOICES)
  return {
    ...(probed && { probed }),
    ...(needs && { needs }),
    ...(others.length > 0 && { alternatives: others.map(({ path }) => path) }),
  }
}

export function sourceFact({ data, when }: Read['sources'][number]): DataSource {
  if (when.length === 0) return { path: data.path }
  // Conditions on one field are taken to be about one record, as in `kind !== 'a' && kind !== 'b'`.
  const joined = new Map<Data, number>()
  for (const [test, other] of when)
    if (test && !other) joined.set(test.data, (joined.get(test.data) ?? test.values) & test.values)
  const clauses = [
    ...[...joined].map(([data, values]) => [{ data, values }]),
    ...when.filter(({ length }) => length !== 1),
  ]
  return {
    path: data.path,
    when: clauses.map((tests) => tests.map((test) => ({ path: test.data.path, values: test.values }))),
  }
}
