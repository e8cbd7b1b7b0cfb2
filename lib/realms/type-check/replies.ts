// Uses of a tool's reply that its declared type rules out.
import type TypeScript from 'typescript'
import type { FieldRead } from '../prepare/contract.js'
import type { Unit } from './compiler.js'
import type { Trust } from './trust.js'
import { bare, describe, type Finding, keysOf, kindOf, listed, membersOf, slipFor } from './types.js'

interface Access {
  /** What is read from, as an expression or a pattern. */
  owner: TypeScript.Node
  key: TypeScript.Node
  name: string
  isCalled: boolean
}

function accessOf({ ts }: Unit, node: TypeScript.Node): Access | undefined {
  if (ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent) && !node.dotDotDotToken) {
    const key = node.propertyName ?? node.name
    return ts.isIdentifier(key) || ts.isStringLiteral(key)
      ? { owner: node.parent, key, name: key.text, isCalled: false }
      : undefined
  }
  const key = ts.isPropertyAccessExpression(node)
    ? node.name
    : ts.isElementAccessExpression(node) && ts.isStringLiteral(node.argumentExpression)
      ? node.argumentExpression
      : undefined
  const { parent } = node
  const isCalled = ts.isCallExpression(parent) && parent.expression === node && !parent.questionDotToken
  return key && { owner: (node as TypeScript.AccessExpression).expression, key, name: key.text, isCalled }
}

/** `total` in `totalCents`. */
const isPartOf = (name: string, field: string): boolean =>
  name.length > 3 && field.toLowerCase().includes(name.toLowerCase())

export class Replies {
  constructor(
    private readonly unit: Unit,
    private readonly trust: Trust,
  ) {}

  /** `reads` are the preparer's, and so tell probes and leave out what the program adds itself. */
  findMissingFields(reads: FieldRead[]): Finding[] {
    const { file, nodes } = this.unit
    const accesses = nodes.flatMap((node) => accessOf(this.unit, node) ?? [])
    const missing = accesses.flatMap((access) => {
      const owners = this.lackingOwners(access)
      return owners ? [{ ...access, owners }] : []
    })
    const asked = new Set(missing.filter(({ isCalled }) => !isCalled).map(({ name }) => name))
    const used = new Set(accesses.map(({ name }) => name))

    return missing.flatMap(({ key, name, isCalled, owners }) => {
      const line = file.getLineAndCharacterOfPosition(key.getStart()).line + 1
      const read = reads.find((each) => each.name === name && each.line === line && !each.probed)
      const fields = keysOf(owners.filter((type) => kindOf(this.unit, type) === 'object'))
      const meant =
        slipFor(name, fields) ?? (read?.needs ? undefined : fields.find((field) => isPartOf(name, field)))
      // Behind a condition, the program may allow for data that the schema does not describe.
      const isPlain = !read?.needs && read?.from.some(({ when }) => !when)
      const isSlip = meant !== undefined && !used.has(meant)
      const isSure = isCalled ? !asked.has(name) : read && (isPlain || isSlip)
      return isSure ? [{ node: key, message: this.explain(name, owners, fields, meant) }] : []
    })
  }

  /** Loops over, and spreads of, a declared object. */
  findBadIterations(): Finding[] {
    const { ts } = this.unit
    return this.unit.nodes.flatMap((node) => {
      const isDestructured = ts.isVariableDeclaration(node) && ts.isArrayBindingPattern(node.name)
      const items =
        ts.isForOfStatement(node) || ts.isSpreadElement(node)
          ? node.expression
          : isDestructured
            ? node.initializer
            : undefined
      const types = items ? this.typesOf(items) : []
      if (!items || types.length === 0 || !types.every((type) => this.isDeclaredObject(type))) return []
      return [
        {
          node: items,
          message: `This is an object, and not an array. Its fields are ${listed(keysOf(types))}.`,
        },
      ]
    })
  }

  private typesOf(node: TypeScript.Node): TypeScript.Type[] {
    const { ts, checker } = this.unit
    const trusted = ts.isObjectBindingPattern(node)
      ? node.elements.every((element) => this.trust.trusts(element.name))
      : this.trust.trusts(node)
    return trusted ? membersOf(this.unit, checker.getTypeAtLocation(node)) : []
  }

  private isDeclaredObject(type: TypeScript.Type): boolean {
    return (
      kindOf(this.unit, type) === 'object' &&
      type.getProperties().some((field) => this.unit.isDeclared(field))
    )
  }

  /** Its types as they are declared, and not as earlier tests have narrowed them. */
  private declaredField(node: TypeScript.Expression): TypeScript.Type[] | undefined {
    const { ts, checker } = this.unit
    const inner = bare(this.unit, node)
    const field = ts.isPropertyAccessExpression(inner) ? checker.getSymbolAtLocation(inner.name) : undefined
    if (!field || !this.unit.isDeclared(field) || !this.trust.trusts(inner)) return undefined
    return (field.declarations ?? []).flatMap((each) => membersOf(this.unit, checker.getTypeAtLocation(each)))
  }

  /** The types of the owner, if it comes from a tool and none of them has the field. */
  private lackingOwners({ owner, name }: Access): TypeScript.Type[] | undefined {
    const { ts, checker } = this.unit
    if (this.trust.assigned.has(name)) return undefined
    const isField = ts.isExpression(owner) && this.declaredField(owner) !== undefined
    function lacks(type: TypeScript.Type): boolean {
      const apparent = checker.getApparentType(type)
      return (
        !checker.getPropertyOfType(apparent, name) && !apparent.getStringIndexType() && !/^\d+$/.test(name)
      )
    }
    const isFromTool = (type: TypeScript.Type): boolean => {
      const kind = kindOf(this.unit, type)
      if (kind === 'object') return this.isDeclaredObject(type)
      const element = kind === 'array' ? type.getNumberIndexType() : undefined
      return isPromise(type) || (!!kind && isField) || (!!element && this.isDeclaredObject(element))
    }
    const types = this.typesOf(owner)
    return types.length > 0 && types.every((type) => isFromTool(type) && lacks(type)) ? types : undefined
  }

  private explain(
    name: string,
    owners: TypeScript.Type[],
    fields: string[],
    meant: string | undefined,
  ): string {
    if (owners.some(isPromise)) return `\`${name}\` is read from a Promise: add the missing \`await\`.`
    if (fields.length === 0)
      return `\`${name}\` is read from ${describe(this.unit, owners)}, which has no such field.`
    const advice = meant ? ` Did you mean \`${meant}\`?` : ''
    return `\`${name}\` is not a declared field of this reply.${advice} The fields there are ${listed(fields)}.`
  }
}

const isPromise = (type: TypeScript.Type): boolean => type.getSymbol()?.name === 'Promise'
