// The walk itself. A variable only ever gains things that it may be, a loop's body is walked once, and a function's
// body once for each call.
import { parsedSource } from './contract.js'
import { declaredNames } from './scope.js'
import {
  bare,
  dottedName,
  forEachChild,
  forEachDescendant,
  type FunctionNode,
  isTypeOnly,
  nameOf,
  type Node,
  unexported,
} from './tree.js'
import { and, doubt, isNullish, Literals, not, or, probe, truthOf } from './reads-conditions.js'
import { noteDefault } from './reads-defaults.js'
import { FoundReads } from './reads-found.js'
import { FUNCTIONS, keysOf, type Machine, METHODS } from './reads-library.js'
import { compute, evaluateBinary } from './reads-operators.js'
import { Uses } from './reads-uses.js'
import {
  ALWAYS,
  arrayOf,
  both,
  type Closure,
  contentsOf,
  Data,
  either,
  elementsOf,
  fieldOf,
  gather,
  type Guard,
  guarded,
  isOwn,
  literalOf,
  MAX_CHOICES,
  NEVER,
  noteDescent,
  NOTHING,
  only,
  Own,
  ownOf,
  type Scope,
  UNKNOWN,
  type Value,
  type Verdict,
} from './reads-values.js'

/** Keeps the time linear in the program's length, though calls are followed. */
const STEPS_PER_CHARACTER = 2
const MIN_STEPS = 2000
/** Keys with which a call asks for a part of a list. */
const PAGING_KEY = /limit|page|size|first|last|top|max|count|cursor|after|offset|token/i

type Member = Node<'MemberExpression' | 'OptionalMemberExpression'>
type Call = Node<'CallExpression' | 'OptionalCallExpression' | 'NewExpression'>

interface Invocation {
  node: FunctionNode
  args: Value[]
  returned: Value
}

const isMember = (node: Node): node is Member =>
  node.type === 'MemberExpression' || node.type === 'OptionalMemberExpression'
const textOf = (value: string): Value => only({ kind: 'literal', value })
const UNDEFINED = only({ kind: 'literal', value: undefined })

export class Walk implements Machine {
  readonly found = new FoundReads()
  readonly literals = new Literals()
  readonly uses = new Uses(() => ({ offset: this.offset, when: this.when }))
  /** The global functions with which the program makes data from text. */
  readonly parsers = new Set<string>()
  /** The clauses that may hide an error, and whether each runs in a loop. */
  readonly catches: Map<Node<'CatchClause'>, boolean> = new Map()
  stringifies = false
  readonly swallowers = new Set<string>()
  isOrdering = false
  /** Of the latest expression. */
  private offset = 0
  /** Of the call of a global function that is being followed. */
  private callLine = 0
  private readonly globals: Scope = { variables: new Map([['undefined', UNDEFINED]]), outer: undefined }
  private scope = this.globals
  /** What must hold for the present node to run. */
  private when = ALWAYS
  private readonly stack: Invocation[] = []
  private readonly closures: Closure[] = []
  private readonly called = new Set<FunctionNode>()
  private loopDepth = 0
  private stepsLeft: number

  constructor(programLength: number) {
    this.stepsLeft = MIN_STEPS + programLength * STEPS_PER_CHARACTER
  }

  get isInLoop(): boolean {
    return this.loopDepth > 0
  }

  /** Throws when it runs out of steps. */
  run(program: Node<'Program'>): void {
    this.block(program.body)
    // The rest may be called in ways that we do not see, and may change data. The preparer itself calls a lone `main`.
    for (const closure of this.closures) {
      this.when = closure.node.params.length === 0 && closure.scope.outer === this.globals ? ALWAYS : NEVER
      if (!this.called.has(closure.node))
        this.invoke(
          closure,
          closure.node.params.map(() => UNKNOWN),
        )
    }
  }

  call(callee: Value, args: Value[]): Value {
    return gather(callee, (thing) => {
      if (thing.kind === 'function') return this.invoke(thing, args)
      if (thing.kind === 'tool') {
        for (const { thing: input } of args[0] ?? NOTHING)
          thing.replies.isPaged ||=
            !isOwn(input) || [...input.fields.keys()].some((key) => PAGING_KEY.test(key))
        return only(thing.replies)
      }
      if (thing.kind === 'literal') return NOTHING
      for (const arg of args)
        for (const { thing: callback } of arg)
          if (callback.kind === 'function')
            this.invoke(
              callback,
              callback.node.params.map(() => UNKNOWN),
            )
      return UNKNOWN
    })
  }

  store(target: Value, name: string | undefined, value: Value): void {
    for (const { thing } of target) {
      if (thing.kind === 'data') (name === undefined ? thing : thing.child(name)).isUntracked = true
      else if (thing.kind === 'unknown' && name !== undefined) this.found.assigned.add(name)
      else if (!isOwn(thing)) continue
      else if (name === undefined) thing.rest = this.joined(contentsOf(only(thing)), value, thing.rest)
      else thing.fields.set(name, this.joined(thing.fields.get(name) ?? NOTHING, value))
    }
  }

  repeat(body: () => Value): Value {
    const { when } = this
    this.loopDepth++
    const value = body()
    this.loopDepth--
    this.when = when
    return value
  }

  private joined(previous: Value, value: Value, kept = previous): Value {
    if (this.isInLoop) noteDescent(previous, value)
    return either(kept, guarded(value, this.when))
  }

  private under<Result>(guard: Guard, body: () => Result): Result {
    const { when } = this
    this.when = both(when, guard)
    const result = body()
    this.when = when
    return result
  }

  private inScope<Result>(outer: Scope, body: () => Result): Result {
    const { scope } = this
    this.scope = { variables: new Map(), outer }
    const result = body()
    this.scope = scope
    return result
  }

  private scopeOf(name: string): Scope | undefined {
    let scope: Scope | undefined = this.scope
    while (scope && !scope.variables.has(name)) scope = scope.outer
    return scope
  }

  private variable(name: string): Value {
    if (!this.scopeOf(name) && name.startsWith('external_'))
      this.globals.variables.set(name, only({ kind: 'tool', replies: new Data(name) }))
    return this.scopeOf(name)?.variables.get(name) ?? UNKNOWN
  }

  private closure(node: FunctionNode): Value {
    const closure: Closure = { kind: 'function', node, scope: this.scope }
    this.closures.push(closure)
    return only(closure)
  }

  private invoke({ node, scope }: Closure, args: Value[]): Value {
    const active = this.stack.find((invocation) => invocation.node === node)
    if (active) {
      active.args.forEach((outer, index) => noteDescent(outer, args[index] ?? NOTHING))
      return NOTHING
    }
    const invocation: Invocation = { node, args, returned: NOTHING }
    this.called.add(node)
    this.stack.push(invocation)
    this.inScope(scope, () =>
      this.under(ALWAYS, () => {
        ;(node.params as Node[]).forEach((parameter, index) => {
          const isRest = parameter.type === 'RestElement'
          this.bind(
            parameter,
            isRest ? args.slice(index).reduce(either, NOTHING) : (args[index] ?? NOTHING),
            true,
          )
        })
        if (node.body.type === 'BlockStatement') this.block(node.body.body)
        else invocation.returned = this.evaluate(node.body)
      }),
    )
    this.stack.pop()
    return node.generator ? arrayOf(invocation.returned) : invocation.returned
  }

  /** Undefined for a key that is not fixed. `owner` is what the key is looked up in, in order to read if `isRead`. */
  private keyOf(key: Node, isComputed: boolean, owner = NOTHING, isRead = false): string | undefined {
    const inner = bare(key)
    if (!isComputed && key.type === 'Identifier') return key.name
    if (inner.type === 'StringLiteral' || inner.type === 'NumericLiteral') return String(inner.value)
    const value = this.evaluate(key)
    // As in `sumBy(rows, 'fee')`.
    const given = literalOf(value)?.value
    if (isRead && typeof given === 'string' && owner.every(({ thing }) => thing.kind === 'data')) return given
    for (const { thing } of owner) {
      if (thing.kind !== 'object') continue
      thing.keys = either(thing.keys, value)
      if (thing.fields.size > MAX_CHOICES) continue
      for (const name of thing.fields.keys()) this.uses.compare(value, textOf(name), true)
    }
    return undefined
  }

  private read(object: Value, key: Node, isComputed: boolean): Value {
    const name = this.keyOf(key, isComputed, object, true)
    if (name === undefined) return contentsOf(object)
    this.uses.compare(keysOf(object.filter(({ thing }) => thing.kind === 'object')), textOf(name), true)
    if (bare(key).type !== 'NumericLiteral') this.found.note(key, name, object, this.when)
    // As in `groups.refunds`: the data may have put nothing under that key.
    const isEntry =
      !isComputed &&
      object.some(({ thing }) => thing.kind === 'object' && thing.rest.length > 0 && !thing.fields.has(name))
    return guarded(fieldOf(object, name), isEntry ? NEVER : ALWAYS)
  }

  /** Assigns to a pattern. The value of a `RestElement` is that of its elements. */
  private bind(target: Node, value: Value, declares: boolean): void {
    const node = bare(target)
    switch (node.type) {
      case 'Identifier': {
        const { variables } = (declares ? this.scope : this.scopeOf(node.name)) ?? this.globals
        const previous = variables.get(node.name) ?? NOTHING
        return void variables.set(
          node.name,
          declares ? either(previous, value) : this.joined(previous, value),
        )
      }
      case 'AssignmentPattern':
        probe(value)
        return this.bind(node.left, either(value, this.evaluate(node.right)), declares)
      case 'RestElement':
        return this.bind(node.argument, arrayOf(value), declares)
      case 'ArrayPattern':
        return node.elements.forEach((element, index) => {
          const isPlaced = element?.type !== 'RestElement' && value.every(({ thing }) => thing.kind !== 'map')
          if (element)
            this.bind(element, isPlaced ? fieldOf(value, String(index)) : elementsOf(value), declares)
        })
      case 'ObjectPattern':
        for (const property of node.properties) {
          if (property.type === 'RestElement') this.bind(property.argument, this.copyOf(value), declares)
          else {
            const field = this.read(value, property.key, property.computed)
            if (property.value.type === 'AssignmentPattern')
              this.fallBack(field, this.evaluate(property.value.right), true)
            this.bind(property.value, field, declares)
          }
        }
        return
      case 'VariableDeclaration':
        return this.bind(node.declarations[0]!.id, value, true)
      default:
        if (!isMember(node)) return
    }
    const owner = this.evaluate(node.object)
    this.store(owner, this.keyOf(node.property, node.computed, owner), value)
  }

  /** `isExplicit` for `??` and `||`, and for a pattern's default. */
  private fallBack(value: Value, given: Value, isExplicit: boolean): void {
    noteDefault(value, given, this.isOrdering ? 'value' : isExplicit ? 'amount' : 'number')
  }

  parse(parser: string): Value {
    const source = parsedSource(parser, this.callLine)
    const { variables } = this.globals
    this.parsers.add(parser)
    if (!variables.has(source)) variables.set(source, only(new Data(source)))
    return variables.get(source)!
  }

  private copyOf(value: Value): Value {
    const copy = new Own('object')
    this.spreadInto(copy, value)
    return only(copy)
  }

  /** Only data and the unknown stay in `spread`, so it never leads back to its owner. */
  private spreadInto(object: Own, value: Value): void {
    for (const choice of value) {
      const { thing, when } = choice
      if (isOwn(thing)) {
        for (const [name, field] of thing.fields)
          object.fields.set(name, either(object.fields.get(name) ?? NOTHING, field))
        object.rest = either(object.rest, thing.rest)
        object.spread = either(object.spread, guarded(thing.spread, when))
      } else if (thing.kind === 'data' || thing.kind === 'unknown') {
        // It may replace a field that came before it, and which would hide it.
        for (const [name, field] of object.fields)
          object.fields.set(name, either(field, fieldOf([choice], name)))
        object.spread = either(object.spread, [choice])
      }
    }
  }

  private object(node: Node<'ObjectExpression'>): Value {
    const object = new Own('object')
    for (const property of node.properties) {
      if (property.type === 'SpreadElement') {
        const value = this.evaluate(property.argument)
        probe(value)
        this.spreadInto(object, value)
        continue
      }
      const name = this.keyOf(property.key, property.computed)
      const value = property.type === 'ObjectMethod' ? this.closure(property) : this.evaluate(property.value)
      if (name === undefined) object.rest = either(object.rest, value)
      else object.fields.set(name, value)
    }
    return only(object)
  }

  private array(node: Node<'ArrayExpression'>): Value {
    const array = new Own('array')
    const isTuple =
      node.elements.length <= MAX_CHOICES &&
      node.elements.every((element) => element?.type !== 'SpreadElement')
    node.elements.forEach((element, index) => {
      if (element && isTuple) array.fields.set(String(index), this.evaluate(element))
      else if (element) array.rest = either(array.rest, this.evaluate(element))
    })
    return only(array)
  }

  private invocation(node: Call): Value {
    const callee = bare(node.callee)
    const args = (): Value[] => node.arguments.map((argument) => this.evaluate(argument))
    const global = dottedName(callee)
    const rule = FUNCTIONS.get(global)
    if (rule && !this.scopeOf(global.split('.')[0]!)) {
      const given = args()
      this.callLine = callee.loc!.end.line
      return rule(this, NOTHING, given)
    }
    // Each reply to `external_x.all` is a page in an envelope, and the program gets the bodies joined.
    if (/^external_[^.]*\.all$/.test(global))
      return (args(), fieldOf(this.call(this.variable(global), []), 'body'))
    if (!isMember(callee)) return this.call(this.evaluate(callee), args())

    const self = this.evaluate(callee.object)
    if (callee.optional) doubt(self)
    const name = this.keyOf(callee.property, callee.computed)
    const isPlainObject = self.length > 0 && self.every(({ thing }) => thing.kind === 'object')
    const own = isPlainObject && name !== undefined ? fieldOf(self, name) : NOTHING
    if (own.some(({ thing }) => thing.kind === 'function' || thing.kind === 'tool'))
      return this.call(own, args())
    const method = METHODS.get(name ?? '')
    return method ? method(this, self, args()) : this.call(UNKNOWN, args())
  }

  /** The verdict of a condition, whose value is thereby probed. */
  private test(node: Node, mark = probe): Verdict {
    const inner = bare(node)
    if (inner.type === 'UnaryExpression' && inner.operator === '!')
      return not(this.test(inner.argument, mark))
    if (inner.type === 'LogicalExpression' && inner.operator !== '??') {
      const left = this.test(inner.left, inner.operator === '&&' ? mark : probe)
      const right = this.under(inner.operator === '&&' ? left.yes : left.no, () =>
        this.test(inner.right, mark),
      )
      return inner.operator === '&&' ? and(left, right) : or(left, right)
    }
    const value = this.evaluate(inner)
    mark(value)
    this.uses.convert('tests', value)
    return truthOf(value)
  }

  private logical(operator: string, left: Value, rightNode: Node): Value {
    probe(left)
    const goesOn =
      operator === '??' ? isNullish(left) : operator === '&&' ? truthOf(left) : not(truthOf(left))
    const right = this.under(goesOn.yes, () => this.evaluate(rightNode))
    if (operator !== '&&') this.fallBack(left, right, true)
    const isBoolean = (value: Value): boolean => value.length === 1 && value[0]!.thing.kind === 'verdict'
    if (operator === '&&' && (isBoolean(left) || isBoolean(right))) {
      doubt(right)
      if (isBoolean(right)) return only(and(truthOf(left), truthOf(right)))
    }
    if (operator === '||' && isBoolean(left) && isBoolean(right))
      return only(or(truthOf(left), truthOf(right)))
    return operator === '&&' ? guarded(right, goesOn.yes) : either(left, guarded(right, goesOn.yes))
  }

  private readonly evaluate = (node: Node): Value => {
    if (this.stepsLeft-- < 0) throw new RangeError('out of steps')
    this.offset = node.start
    switch (node.type) {
      case 'Identifier':
        return this.variable(node.name)
      case 'MemberExpression':
      case 'OptionalMemberExpression': {
        const object = this.evaluate(node.object)
        const value = this.read(object, node.property, node.computed)
        if (node.type === 'OptionalMemberExpression') {
          if (node.optional) doubt(object)
          for (const { thing } of value) if (thing.kind === 'data') thing.isOptional = true
        }
        return value
      }
      case 'CallExpression':
      case 'OptionalCallExpression':
      case 'NewExpression':
        return this.invocation(node)
      case 'StringLiteral':
        this.found.strings.add(node.value)
        return textOf(node.value)
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return only({ kind: 'literal', value: node.value })
      case 'NullLiteral':
        return only({ kind: 'literal', value: null })
      case 'ObjectExpression':
        return this.object(node)
      case 'ArrayExpression':
        return this.array(node)
      case 'ArrowFunctionExpression':
      case 'FunctionExpression':
      case 'ClassMethod':
      case 'ClassPrivateMethod':
        return this.closure(node)
      case 'AwaitExpression':
        return this.evaluate(node.argument)
      case 'SpreadElement':
        return elementsOf(this.evaluate(node.argument))
      case 'YieldExpression': {
        const value = node.argument ? this.evaluate(node.argument) : NOTHING
        this.give(node.delegate ? elementsOf(value) : value)
        return UNKNOWN
      }
      case 'BinaryExpression':
        return evaluateBinary(node, this, this.evaluate)
      case 'LogicalExpression':
        return this.logical(node.operator, this.evaluate(node.left), node.right)
      case 'ConditionalExpression': {
        const { yes, no } = this.test(node.test)
        const branch = (guard: Guard, side: Node): Value =>
          guarded(
            this.under(guard, () => this.evaluate(side)),
            guard,
          )
        const [first, second] = [branch(yes, node.consequent), branch(no, node.alternate)]
        // As in `order.fee ? order.fee : 0`.
        if (first.every(({ thing }) => thing.kind === 'data' && thing.isProbed))
          this.fallBack(first, second, false)
        return either(first, second)
      }
      case 'UnaryExpression':
        if (node.operator === '!') return only(this.test(node))
        if (node.operator === 'typeof' || node.operator === 'delete') probe(this.evaluate(node.argument))
        else this.evaluate(node.argument)
        return UNKNOWN
      case 'UpdateExpression':
        this.bind(node.argument, UNKNOWN, false)
        return UNKNOWN
      case 'AssignmentExpression': {
        const operator = node.operator.slice(0, -1)
        const value =
          operator === ''
            ? this.evaluate(node.right)
            : /^[?|&]{2}$/.test(operator)
              ? this.logical(operator, this.evaluate(node.left), node.right)
              : compute(this, operator, this.evaluate(node.left), this.evaluate(node.right))
        this.bind(node.left, value, false)
        return value
      }
      case 'SequenceExpression':
        return node.expressions.map(this.evaluate).at(-1)!
      default:
        if (bare(node) !== node) return this.evaluate(bare(node))
        forEachChild(node, this.evaluate)
        return UNKNOWN
    }
  }

  /** What the present function returns or yields. */
  private give(value: Value): void {
    const invocation = this.stack.at(-1)
    if (invocation) invocation.returned = either(invocation.returned, guarded(value, this.when))
  }

  /** These three return whether control never goes on to the next statement. */
  private block(statements: Node[]): boolean {
    return this.inScope(this.scope, () => {
      for (const statement of statements) {
        const node = unexported(statement)
        const value = node.type === 'FunctionDeclaration' ? this.closure(node) : NOTHING
        for (const name of declaredNames(node)) this.scope.variables.set(name, value)
      }
      return statements.some((statement) => this.execute(unexported(statement)))
    })
  }

  private branches({ yes, no }: Verdict, consequent: Node, alternate: Node | null | undefined): boolean {
    const firstExits = this.under(yes, () => this.execute(consequent))
    const secondExits = !!alternate && this.under(no, () => this.execute(alternate))
    if (firstExits !== secondExits) this.when = both(this.when, firstExits ? no : yes)
    return firstExits && secondExits
  }

  private execute(node: Node): boolean {
    if (isTypeOnly(node)) return false
    switch (node.type) {
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations)
          if (init) this.bind(id, this.evaluate(init), node.kind !== 'var')
        return false
      case 'BlockStatement':
        return this.block(node.body)
      case 'IfStatement':
        return this.branches(this.test(node.test), node.consequent, node.alternate)
      case 'ReturnStatement':
        if (node.argument) this.give(this.evaluate(node.argument))
        return true
      case 'ThrowStatement':
        this.under(NEVER, () => this.evaluate(node.argument))
        return true
      case 'BreakStatement':
      case 'ContinueStatement':
        return true
      case 'ForOfStatement':
      case 'ForInStatement':
      case 'ForStatement':
      case 'WhileStatement':
      case 'DoWhileStatement':
        this.inScope(this.scope, () => this.repeat(() => (this.loop(node), NOTHING)))
        return false
      case 'SwitchStatement':
        this.inScope(this.scope, () => this.cases(node))
        return false
      case 'TryStatement': {
        const { block, handler, finalizer } = node
        this.under(ALWAYS, () => this.execute(block))
        if (handler) this.inScope(this.scope, () => this.under(NEVER, () => this.handle(handler)))
        return !!finalizer && this.execute(finalizer)
      }
      case 'LabeledStatement':
        this.under(ALWAYS, () => this.execute(node.body))
        return false
      case 'FunctionDeclaration':
        return false
      case 'TSEnumDeclaration': {
        const members = node.members.map(({ id, initializer }): [string, Value] => [
          nameOf(id),
          initializer ? this.evaluate(initializer) : UNKNOWN,
        ])
        this.scope.variables.set(node.id.name, ownOf('object', NOTHING, Object.fromEntries(members)))
        return false
      }
      default:
        for (const name of declaredNames(node)) this.scope.variables.set(name, UNKNOWN)
        this.evaluate(node)
        return false
    }
  }

  private handle(clause: Node<'CatchClause'>): void {
    const { param, body } = clause
    let usesError = false
    if (param && !this.isInLoop)
      forEachDescendant(body, (node) => {
        this.stepsLeft--
        usesError ||= node.type === 'Identifier' && node.name === dottedName(param)
      })
    if (this.isInLoop || !usesError) this.catches.set(clause, this.isInLoop || !!this.catches.get(clause))
    if (param) this.bind(param, UNKNOWN, true)
    this.execute(body)
  }

  private loop(
    node: Node<'ForOfStatement' | 'ForInStatement' | 'ForStatement' | 'WhileStatement' | 'DoWhileStatement'>,
  ): void {
    if (node.type === 'ForOfStatement' || node.type === 'ForInStatement') {
      const items = this.evaluate(node.right)
      this.bind(node.left, node.type === 'ForOfStatement' ? elementsOf(items) : UNKNOWN, false)
      return void this.execute(node.body)
    }
    if (node.type === 'ForStatement' && node.init) {
      for (const name of declaredNames(node.init.type === 'VariableDeclaration' ? node.init : undefined))
        this.scope.variables.set(name, NOTHING)
      this.execute(node.init)
    }
    // `while (page.has_more)` for `hasMore` ends after one page, so a loop's test is no plain probe.
    const entry = node.test && node.type !== 'DoWhileStatement' ? this.test(node.test, doubt).yes : ALWAYS
    this.under(entry, () => {
      this.execute(node.body)
      if (node.type === 'ForStatement' && node.update) this.evaluate(node.update)
    })
    if (node.test) this.test(node.test, doubt)
  }

  private cases(node: Node<'SwitchStatement'>): void {
    const subject = this.evaluate(node.discriminant)
    const isOnTrue = literalOf(subject)?.value === true
    const matching = (value: Value): Verdict => (
      this.uses.compare(subject, value),
      this.literals.equals(subject, value)
    )
    let fallsFrom: Verdict | undefined
    for (const { test, consequent } of node.cases) {
      const matches = test && (isOnTrue ? this.test(test) : matching(this.evaluate(test)))
      const reached = matches && fallsFrom ? or(fallsFrom, matches) : (matches ?? undefined)
      fallsFrom = this.under(reached?.yes ?? NEVER, () => this.block(consequent)) ? undefined : reached
    }
  }
}
