// Finds what a program does with its tools' data, by walking it once with what each expression may be in place of a
// value. Where it loses track it reports nothing, since a false warning costs more than a missed one.
import { watchCatches } from './catches.js'
import type { CheckFacts, WatchFacts } from './contract.js'
import type { Draft } from './draft.js'
import { Walk } from './reads-walk.js'
import type { Node } from './tree.js'

export function findReads(draft: Draft, program: Node<'Program'>): CheckFacts & WatchFacts {
  const { text } = draft
  const walk = new Walk(text.length)
  try {
    walk.run(program)
  } catch {
    return {} // Too long or too deep to follow.
  }
  const { found, literals, parsers, catches, swallowers } = walk
  const facts: CheckFacts & WatchFacts = {}
  const { reads, mentioned } = found.toFacts(text)
  const uses = walk.uses.toFacts(text, (data) => found.isChanged(data))
  if (reads.length + uses.length > 0) {
    Object.assign(facts, { reads, uses, mentioned, strings: literals.strings, numbers: literals.numbers })
    if (parsers.size > 0) facts.parsers = [...parsers]
  }
  if (catches.size + swallowers.size > 0)
    facts.catches = { hook: watchCatches(draft, catches), methods: [...swallowers] }
  if (walk.stringifies) facts.stringifies = true
  return facts
}
