// The reads that were found, and which of them the gate is to hold against the data.
import type { FieldRead } from './contract.js'
import { Cursor } from './text.js'
import type { Node } from './tree.js'
import { both, type Data, type Guard, isOwn, MAX_CHOICES, type Value } from './reads-values.js'

const MAX_READS = 200
const MAX_NAME_LENGTH = 64
/** Replies have these only when something went wrong. */
const ERROR_FIELD = /^(?:is_?)?err(?:ors?)?(?:_?(?:message|code))?$/i
/** A last page has none. */
const CURSOR_FIELD = /cursor|token|^next/i

interface Read {
  name: string
  offset: number
  sources: { data: Data; when: Guard }[]
  /** It may be of something else, which does have the field. */
  isAmbiguous: boolean
}

export class Ledger {
  /** Fields that the program sets on objects of unknown origin, which may be data. */
  readonly assigned = new Set<string>()
  private readonly reads = new Map<Node, Read>()

  /** `key` is the node that names the field. */
  note(key: Node, name: string, object: Value, guard: Guard): void {
    let read = this.reads.get(key)
    if (!read) this.reads.set(key, (read = { name, offset: key.start, sources: [], isAmbiguous: false }))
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

  toFacts(text: string): FieldRead[] {
    const cursor = new Cursor(text)
    const covered = new Set<Data>()
    const facts: FieldRead[] = []
    const reads = [...this.reads.values()]
      .filter((read) => this.counts(read))
      .sort((a, b) => a.offset - b.offset)
    for (const { name, offset, sources } of reads) {
      const fields = sources.map(({ data }) => data.child(name))
      if (fields.every((field) => covered.has(field))) continue
      if (sources.length === 1 && sources[0]!.when.length === 0) covered.add(fields[0]!)
      const fact: FieldRead = { name, line: cursor.moveTo(offset).line, from: sources.map(sourceFact) }
      if (fields.some((field) => field.isDoubted) || CURSOR_FIELD.test(name)) fact.doubtful = true
      if (facts.push(fact) === MAX_READS) break
    }
    return facts
  }

  private counts({ name, sources, isAmbiguous }: Read): boolean {
    if (isAmbiguous || sources.length === 0 || name.length > MAX_NAME_LENGTH) return false
    if (name in Object.prototype || ERROR_FIELD.test(name)) return false
    return sources.every(({ data }) => {
      const field = data.child(name)
      const isAssigned =
        this.assigned.size > 0 && field.path.some((step) => this.assigned.has(step as string))
      return field.isTracked && !field.isProbed && !isAssigned
    })
  }
}

function sourceFact({ data, when }: Read['sources'][number]): FieldRead['from'][number] {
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
