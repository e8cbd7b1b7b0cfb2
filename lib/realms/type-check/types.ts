// Questions about types and names that several rules ask.
import { closest, distance } from 'fastest-levenshtein'
import type TypeScript from 'typescript'
import type { Mistake } from './contract.js'
import type { Unit } from './compiler.js'

const MAX_LISTED = 20

export interface Finding extends Omit<Mistake, 'line' | 'column'> {
  node: TypeScript.Node
}

export type JsonKind = 'string' | 'number' | 'boolean' | 'array' | 'object'

/** The members of a union, without `null` and `undefined`. */
export function membersOf({ ts }: Unit, type: TypeScript.Type): TypeScript.Type[] {
  const absent = ts.TypeFlags.Null | ts.TypeFlags.Undefined | ts.TypeFlags.Void | ts.TypeFlags.Never
  return (type.isUnion() ? type.types : [type]).filter((member) => !(member.flags & absent))
}

/** Undefined for a type that may be, or may be written as, anything: `any`, a `Date`, a class. */
export function kindOf(unit: Unit, type: TypeScript.Type): JsonKind | undefined {
  const { ts, checker } = unit
  if (type.flags & ts.TypeFlags.StringLike) return 'string'
  if (type.flags & ts.TypeFlags.NumberLike) return 'number'
  if (type.flags & ts.TypeFlags.BooleanLike) return 'boolean'
  if (checker.isArrayType(type) || checker.isTupleType(type)) return 'array'
  if (type.isIntersection())
    return type.types.every((part) => kindOf(unit, part) === 'object') ? 'object' : undefined
  const isLiteral =
    (type.getSymbol()?.flags ?? 0) & (ts.SymbolFlags.TypeLiteral | ts.SymbolFlags.ObjectLiteral)
  const isData = (isLiteral || unit.isDeclared(type.getSymbol())) && type.getCallSignatures().length === 0
  return isData && !type.getProperty('toJSON') ? 'object' : undefined
}

export function literalOf(type: TypeScript.Type): string | number | undefined {
  return type.isStringLiteral() || type.isNumberLiteral() ? type.value : undefined
}

/** Whether no value of the one is a value of the other. */
export function areDisjoint(unit: Unit, first: TypeScript.Type[], second: TypeScript.Type[]): boolean {
  function differ(a: TypeScript.Type, b: TypeScript.Type): boolean {
    const [kindA, kindB, literalA, literalB] = [kindOf(unit, a), kindOf(unit, b), literalOf(a), literalOf(b)]
    if (!kindA || !kindB) return false
    return kindA !== kindB || (literalA !== undefined && literalB !== undefined && literalA !== literalB)
  }
  return first.length > 0 && second.length > 0 && first.every((a) => second.every((b) => differ(a, b)))
}

export function describe(unit: Unit, members: TypeScript.Type[]): string {
  const words = members.map((type) => {
    const [kind, literal] = [kindOf(unit, type), literalOf(type)]
    return literal === undefined
      ? `${kind === 'array' || kind === 'object' ? 'an' : 'a'} ${kind}`
      : JSON.stringify(literal)
  })
  return listed([...new Set(words)], ' or ')
}

export function listed(names: string[], separator = ', '): string {
  return [...names.slice(0, MAX_LISTED), ...(names.length > MAX_LISTED ? ['…'] : [])].join(separator)
}

export const keysOf = (members: TypeScript.Type[]): string[] => [
  ...new Set(members.flatMap((type) => type.getProperties().map(({ name }) => name))),
]

const letters = (name: string): string => name.toLowerCase().replace(/[_-]/g, '')

/** The name that differs from `wanted` only in case, `_` and `-`. */
export const respelling = (wanted: string, names: string[]): string | undefined =>
  names.find((name) => letters(name) === letters(wanted))

/** That, or else the one which a typo or two would explain. */
export function slipFor(wanted: string, names: string[]): string | undefined {
  const nearest = names.length > 0 ? closest(wanted, names) : undefined
  const isTypo = nearest !== undefined && distance(wanted, nearest) <= Math.min(2, (wanted.length - 1) / 4)
  return respelling(wanted, names) ?? (isTypo ? nearest : undefined)
}

/** The expression inside any parentheses and type assertions. */
export function bare({ ts }: Unit, node: TypeScript.Expression): TypeScript.Expression {
  while (
    ts.isParenthesizedExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node)
  )
    node = node.expression
  return node
}
