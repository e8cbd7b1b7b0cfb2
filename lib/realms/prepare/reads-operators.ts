// What comparisons and arithmetic say about data.
import { bare, type Node } from './tree.js'
import { doubt, hasType, isPositive, not, OPEN, probe } from './reads-conditions.js'
import { noteSum } from './reads-defaults.js'
import { hasKey, type Machine } from './reads-library.js'
import { literalOf, MAX_CHOICES, only, termsOf, UNKNOWN, type Value, type Verdict } from './reads-values.js'

interface Operand {
  value: Value
  /** `value` is that of the argument of a `typeof`. */
  isType: boolean
}

function equality({ literals, uses }: Machine, first: Operand, second: Operand, isLoose: boolean): Verdict {
  const [subject, other] = literalOf(first.value) ? [second, first] : [first, second]
  const literal = literalOf(other.value)
  if (subject.isType) return literal ? hasType(subject.value, literal.value) : OPEN
  uses.compare(subject.value, other.value, isLoose)
  if (literal && literal.value == null) probe(subject.value)
  else if (typeof literal?.value === 'boolean' || literal?.value === 'error') doubt(subject.value)
  return literals.equals(subject.value, other.value, isLoose)
}

/** Only whether a count is above zero is followed. */
function order(operator: string, value: Value, bound: unknown): Verdict {
  if ((operator === '>' && bound === 0) || (operator === '>=' && bound === 1))
    return { ...isPositive(value), no: OPEN.no }
  const isNone = (operator === '<' && bound === 1) || (operator === '<=' && bound === 0)
  return isNone ? { ...not(isPositive(value)), no: OPEN.no } : OPEN
}

/** For the other binary operators, also in an assignment such as `+=`. */
export function compute({ uses }: Machine, operator: string, left: Value, right: Value): Value {
  if (operator === '+') uses.add(left, right)
  const isText = [...left, ...right].some(
    ({ thing }) => thing.kind === 'literal' && typeof thing.value === 'string',
  )
  if (operator === '+' && isText) return UNKNOWN
  if (operator === '+' || operator === '-') noteSum(left, right)
  const terms = [...termsOf(left), ...termsOf(right)].slice(0, MAX_CHOICES)
  return terms.length > 0 ? only({ kind: 'unknown', terms }) : UNKNOWN
}

export function evaluateBinary(
  node: Node<'BinaryExpression'>,
  machine: Machine,
  evaluate: (node: Node) => Value,
): Value {
  function operand(side: Node): Operand {
    const inner = bare(side)
    if (inner.type !== 'UnaryExpression' || inner.operator !== 'typeof')
      return { value: evaluate(inner), isType: false }
    const value = evaluate(inner.argument)
    probe(value)
    return { value, isType: true }
  }
  const { operator } = node
  const left = operand(node.left)
  const right = operand(node.right)
  if (operator === 'in') return hasKey(right.value, left.value)
  if (/^[<>]=?$/.test(operator)) return only(order(operator, left.value, literalOf(right.value)?.value))
  if (!/^[=!]==?$/.test(operator)) return compute(machine, operator, left.value, right.value)
  const equal = equality(machine, left, right, operator.length === 2)
  return only(operator[0] === '=' ? equal : not(equal))
}
