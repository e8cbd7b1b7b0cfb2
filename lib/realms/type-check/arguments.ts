// Arguments that a tool is sure to refuse.
import type TypeScript from 'typescript'
import type { Unit } from './compiler.js'
import type { CheckedTool } from './contract.js'
import type { Trust } from './trust.js'
import {
  areDisjoint,
  bare,
  describe,
  type Finding,
  keysOf,
  kindOf,
  listed,
  literalOf,
  membersOf,
  respelling,
} from './types.js'

const MAX_DEPTH = 8
const SAMPLES = { string: '1', number: 1, boolean: true }

export class Arguments {
  readonly findings: Finding[] = []
  private sample: unknown

  constructor(
    private readonly unit: Unit,
    private readonly trust: Trust,
    private readonly name: string,
    private readonly tool: CheckedTool,
  ) {}

  check(call: TypeScript.CallExpression): Finding[] {
    const { ts, checker } = this.unit
    const [parameter] = checker.getTypeAtLocation(call.expression).getCallSignatures()[0]?.parameters ?? []
    const [argument] = call.arguments
    if (!parameter || (argument && ts.isSpreadElement(argument))) return []
    const wanted = membersOf(this.unit, checker.getTypeOfSymbol(parameter))
    this.sample = argument ? this.sampleOf(this.typesOf(argument), argument, 0) : {}
    if (argument) this.checkValue(argument, this.typesOf(argument), wanted, [])
    else this.checkRequired(call, [], wanted, [])
    return this.findings
  }

  /** None when they are in doubt. */
  private typesOf(node: TypeScript.Expression): TypeScript.Type[] {
    const { ts, checker } = this.unit
    const inner = bare(this.unit, node)
    const isWritten = ts.isObjectLiteralExpression(inner) || ts.isArrayLiteralExpression(inner)
    return isWritten || this.trust.trusts(node) ? membersOf(this.unit, checker.getTypeAtLocation(node)) : []
  }

  /** The members of an object that is written in place, with the type of each. Of another, the types alone. */
  private fieldsOf(
    node: TypeScript.Node,
    type: TypeScript.Type,
  ): [string, TypeScript.Node, TypeScript.Type[]][] {
    const { ts, checker } = this.unit
    return type.getProperties().flatMap((field): [string, TypeScript.Node, TypeScript.Type[]][] => {
      if (field.flags & ts.SymbolFlags.Optional) return []
      const written = field.valueDeclaration
      if (
        !written ||
        written.pos < node.pos ||
        written.end > node.end ||
        written.getSourceFile() !== this.unit.file
      ) {
        const isSure = this.trust.trusts(node) && !this.trust.assigned.has(field.name)
        return [[field.name, node, isSure ? membersOf(this.unit, checker.getTypeOfSymbol(field)) : []]]
      }
      const value = ts.isPropertyAssignment(written)
        ? written.initializer
        : ts.isShorthandPropertyAssignment(written)
          ? written.name
          : undefined
      return [[field.name, value ?? written, value ? this.typesOf(value) : []]]
    })
  }

  private elementsOf(node: TypeScript.Node, type: TypeScript.Type): [TypeScript.Node, TypeScript.Type[]][] {
    const { ts } = this.unit
    if (ts.isArrayLiteralExpression(node) && !node.elements.some(ts.isSpreadElement))
      return node.elements.map((element) => [element, this.typesOf(element)])
    const element = type.getNumberIndexType()
    return element && this.trust.trusts(node) ? [[node, membersOf(this.unit, element)]] : []
  }

  private sampleOf([type]: TypeScript.Type[], node: TypeScript.Node, depth: number): unknown {
    const kind = type && depth < MAX_DEPTH ? kindOf(this.unit, type) : undefined
    if (!type || !kind) return SAMPLES.string
    if (kind === 'array')
      return this.elementsOf(node, type).map(([element, types]) => this.sampleOf(types, element, depth + 1))
    if (kind !== 'object') return literalOf(type) ?? SAMPLES[kind]
    return Object.fromEntries(
      this.fieldsOf(node, type).map(([key, value, types]) => [key, this.sampleOf(types, value, depth + 1)]),
    )
  }

  private report(node: TypeScript.Node, path: string[], problem: string, isSchemas = true): void {
    const pointer = path.map((key) => `/${key}`).join('')
    const argument = isSchemas ? { tool: this.name, pointer, sample: this.sample } : undefined
    this.findings.push({ node, message: `${this.name}: ${pointer || 'the input'} ${problem}`, argument })
  }

  private checkValue(
    node: TypeScript.Node,
    given: TypeScript.Type[],
    wanted: TypeScript.Type[],
    path: string[],
  ): void {
    const { unit } = this
    const mayBeInteger = (type: TypeScript.Type): boolean =>
      kindOf(unit, type) === 'string' && /^-?\d*$/.test(String(literalOf(type) ?? ''))
    if (
      this.tool.takesDigits &&
      given.some(mayBeInteger) &&
      wanted.some((type) => kindOf(unit, type) === 'number')
    )
      return
    if (areDisjoint(unit, given, wanted))
      return this.report(node, path, `must be ${describe(unit, wanted)}, and is ${describe(unit, given)}.`)

    const [type] = given
    const kind = type && given.length === 1 && path.length < MAX_DEPTH ? kindOf(unit, type) : undefined
    const alike = wanted.filter((each) => (kindOf(unit, each) ?? kind) === kind)
    if (!type || alike.length === 0 || alike.some((each) => !kindOf(unit, each))) return
    if (kind === 'object') this.checkObject(node, type, alike, path)
    if (kind !== 'array' || alike.some((each) => unit.checker.isTupleType(each))) return
    const inner = alike.flatMap((each) => membersOf(unit, each.getNumberIndexType()!))
    this.elementsOf(node, type).forEach(([element, types], index) =>
      this.checkValue(element, types, inner, [...path, String(index)]),
    )
  }

  private checkObject(
    node: TypeScript.Node,
    type: TypeScript.Type,
    wanted: TypeScript.Type[],
    path: string[],
  ): void {
    const { ts, checker } = this.unit
    const keys = keysOf([type])
    const absent = keysOf(wanted).filter((key) => !keys.includes(key))
    const isOpen = wanted.some((each) => each.getStringIndexType() || each.getProperties().length === 0)
    const refused = isOpen ? 'none' : path.length === 0 ? this.tool.refusedKeys : this.tool.refusedInnerKeys
    for (const [key, value, types] of this.fieldsOf(node, type)) {
      const declared = wanted.flatMap((each) => each.getProperty(key) ?? [])
      const meant = respelling(key, absent)
      if (declared.length === wanted.length) {
        this.checkValue(
          value,
          types,
          declared.flatMap((field) => membersOf(this.unit, checker.getTypeOfSymbol(field))),
          [...path, key],
        )
      } else if (
        declared.length === 0 &&
        types.length > 0 &&
        (refused === 'all' || (refused === 'respelt' && meant))
      ) {
        const advice = meant ? `Did you mean "${meant}"?` : `Its other keys are ${listed(absent) || 'none'}.`
        return this.report(value, [...path, key], `is not a key of its input. ${advice}`, false)
      }
    }
    const isWhole =
      ts.isObjectLiteralExpression(node) &&
      node.properties.every(({ name }) => name && !ts.isComputedPropertyName(name))
    if (isWhole) this.checkRequired(node, keys, wanted, path)
  }

  private checkRequired(
    node: TypeScript.Node,
    keys: string[],
    wanted: TypeScript.Type[],
    path: string[],
  ): void {
    const isRequired = (field: TypeScript.Symbol | undefined): boolean =>
      !!field && !(field.flags & this.unit.ts.SymbolFlags.Optional)
    if (wanted.some((type) => kindOf(this.unit, type) !== 'object')) return
    for (const key of keysOf(wanted))
      if (!keys.includes(key) && wanted.every((type) => isRequired(type.getProperty(key))))
        this.report(node, [...path, key], 'is required.')
  }
}
