// TypeScript types as text, and the ways to combine them.
import { docComment } from './comments.js'

export interface TypeText {
  text: string
  /** Its outermost operator, which decides where it needs brackets. */
  operator?: '|' | '&'
  /** For the doc comment of whatever has this type. */
  notes: readonly string[]
  /** The named types in it that no object or array encloses. TypeScript refuses a cycle of those. */
  exposed: readonly number[]
}

const NONE: readonly never[] = []

export function plain(text: string): TypeText {
  return { text, operator: undefined, notes: NONE, exposed: NONE }
}

export const UNKNOWN = plain('unknown')
export const NEVER = plain('never')

export function withNotes(type: TypeText, notes: readonly string[]): TypeText {
  if (notes.length === 0) return type
  const { text, operator, exposed } = type
  const isLone = notes.length === 1 && type.notes.length === 0
  return { text, operator, notes: isLone ? notes : [...new Set([...notes, ...type.notes])], exposed }
}

/** For a place that has no doc comment of its own. */
export function commented(type: TypeText): string {
  return docComment(type.notes, ' ') + type.text
}

export function bracketed(type: TypeText): string {
  return type.operator || type.notes.length > 0 ? `(${commented(type)})` : type.text
}

function join(
  members: readonly TypeText[],
  operator: '|' | '&',
  show: (member: TypeText) => string,
): TypeText {
  if (members.length === 1) return members[0]!
  const texts = new Set(members.map(show))
  if (texts.size === 1) return members[0]!
  const exposed = members.some((member) => member.exposed.length > 0)
    ? [...new Set(members.flatMap((member) => member.exposed))]
    : NONE
  return { text: [...texts].join(` ${operator} `), operator, notes: [], exposed }
}

export function union(branches: readonly TypeText[]): TypeText {
  const possible = branches.filter((branch) => branch.text !== NEVER.text)
  if (possible.length === 0) return NEVER
  if (possible.every((branch) => branch.text === UNKNOWN.text)) {
    const alternatives = possible.map((branch) => branch.notes.join(' ')).filter(Boolean)
    return withNotes(UNKNOWN, alternatives.length > 0 ? [alternatives.join(' or ')] : [])
  }
  return join(possible, '|', commented)
}

export function intersection(parts: readonly TypeText[]): TypeText {
  if (parts.length === 1) return parts[0]!
  const telling = parts.filter((part) => part.text !== UNKNOWN.text).map((part) => ({ ...part, notes: [] }))
  const show = (part: TypeText): string => (part.operator === '|' ? bracketed(part) : part.text)
  const notes = parts.flatMap((part) => part.notes)
  return withNotes(telling.length === 0 ? UNKNOWN : join(telling, '&', show), notes)
}

const MAX_ONE_LINE_OBJECT = 100

export function objectLiteral(members: readonly string[]): TypeText {
  if (members.length === 0) return plain('{}')
  const oneLine = members.join('; ')
  if (oneLine.length <= MAX_ONE_LINE_OBJECT && !oneLine.includes('\n')) return plain(`{ ${oneLine} }`)
  return plain(`{\n  ${members.join(';\n').replaceAll('\n', '\n  ')};\n}`)
}
