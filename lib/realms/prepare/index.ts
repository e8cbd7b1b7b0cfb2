// Turns the text that a model sent into a script, keeping every line where it was.
import type { Prepare, PreparedProgram, ProgramFacts } from './contract.js'
import { type Draft, Refusal } from './draft.js'
import { Edits } from './edits.js'
import { eraseTypes } from './erase.js'
import { markForQuickJs } from './quickjs-marks.js'
import { findReads } from './reads.js'
import { arrangeResult } from './result.js'
import { removeSeparators } from './separators.js'
import { readSource } from './source.js'
import { Cursor } from './text.js'
import { findWords } from './words.js'
import { Wrapper } from './wrapper.js'

/** The parser quotes identifiers, which can be as long as the program. */
const MAX_MESSAGE_LENGTH = 1000

function compile(given: string, engine?: 'quickjs' | 'node'): PreparedProgram {
  const source = readSource(given)
  if (source instanceof Refusal) throw source
  const { text, file, warnings } = source
  const draft: Draft = {
    text,
    warnings,
    edits: new Edits(),
    wrapper: new Wrapper(text),
    canImport: engine === 'node',
  }

  // In this order, since what the result wraps lies outside what erasing wraps.
  arrangeResult(draft, file.program)
  const facts = eraseTypes(draft, file.program).toFacts()
  if (engine === 'quickjs') markForQuickJs(draft, file.program)
  if (facts.names.length > 0 || facts.dynamic)
    Object.assign(facts, findWords(text, file.program), findReads(draft, file.program))
  const { text: body, shifts } = draft.edits.apply(removeSeparators(draft, file))
  if (shifts.length > 0) facts.shifts = shifts
  if (warnings.length > 0) facts.warnings = warnings
  return { code: draft.wrapper.around(body), facts: JSON.stringify(facts) }
}

function describe(thrown: unknown, text: string): ProgramFacts['error'] {
  if (thrown instanceof Refusal) {
    const { line, column } = new Cursor(text).moveTo(thrown.offset)
    return { name: 'SyntaxError', message: thrown.message.slice(0, MAX_MESSAGE_LENGTH), line, column }
  }
  // Engines differ in the class of a stack overflow.
  const message = /stack|recursion/i.test(String(thrown))
    ? 'The program is nested too deeply to parse. Split deep nesting and very long chains into several statements.'
    : `The program could not be parsed: ${String(thrown).slice(0, MAX_MESSAGE_LENGTH)}`
  return { name: 'SyntaxError', message }
}

/** A lone CR means the same as LF everywhere in JavaScript, but not every engine counts it as a line. */
export function withPlainLineEnds(source: string): string {
  return source.includes('\r') ? source.replace(/\r(?!\n)/g, '\n') : source
}

export const prepare: Prepare = (source, engine) => {
  const text = withPlainLineEnds(source)
  try {
    return compile(text, engine)
  } catch (thrown) {
    const facts: ProgramFacts = { error: describe(thrown, text), names: [] }
    return { code: new Wrapper('').around(''), facts: JSON.stringify(facts) }
  } finally {
    // An engine holds on to the subject of the last successful match, which would be the program.
    ;/^/.test('')
  }
}

export default prepare
