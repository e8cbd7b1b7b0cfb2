// Finds the fields that a program reads from its tools' data, by walking it once with what each expression may be
// in place of a value. Where it loses track it reports no read, since a false warning costs more than a missed one.
import type { CheckFacts } from './contract.js'
import type { Node } from './tree.js'
import { Walk } from './reads-walk.js'

export function findReads(
  text: string,
  program: Node<'Program'>,
  toolNames: string[],
): CheckFacts | undefined {
  if (toolNames.length === 0) return undefined
  const walk = new Walk(text.length)
  try {
    walk.run(program)
  } catch {
    return undefined // Too long or too deep to follow.
  }
  const reads = walk.ledger.toFacts(text)
  const { strings, numbers } = walk.literals
  return reads.length > 0 ? { reads, strings, numbers } : undefined
}
