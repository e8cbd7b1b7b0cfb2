// Which operations `include`, `requireApproval` and `labels` mean.
import { closest } from 'fastest-levenshtein'
import { isObject } from '../../base/objects.js'
import { wrongOption } from '../../base/options.js'
import { labelsOf } from '../../tools/labels.js'
import { wildcardPattern } from '../wildcard.js'
import { type OpenApiOperation, OWNER } from './options.js'

type Test = (operation: OpenApiOperation) => boolean

function namesOf({ id, operationId = id, method, path, tags }: OpenApiOperation): string[] {
  return [id, operationId, path, `${method} ${path}`, ...tags]
}

function testOf(pattern: string | RegExp): Test {
  const expression = typeof pattern === 'string' ? wildcardPattern(pattern) : pattern
  return (operation) => namesOf(operation).some((name) => name.search(expression) >= 0)
}

/** A pattern that matches none of `operations` is refused: a slip in it would switch a guard off. */
export function selectionOf(option: string, selection: unknown, operations: OpenApiOperation[]): Test {
  if (typeof selection === 'function') {
    return (operation) => {
      const answer: unknown = (selection as Test)(operation)
      if (answer instanceof Promise) throw new TypeError(`${OWNER}: ${option} must not be async`)
      return Boolean(answer)
    }
  }
  if (!Array.isArray(selection))
    throw wrongOption(OWNER, option, 'an array of patterns or a function', selection)
  const wanted: Test[] = []
  const excluded: Test[] = []
  for (const pattern of selection as unknown[]) {
    if (typeof pattern !== 'string' && !(pattern instanceof RegExp)) {
      throw wrongOption(OWNER, `each pattern of ${option}`, 'a string or a RegExp', pattern)
    }
    const excludes = typeof pattern === 'string' && pattern.startsWith('!')
    const test = testOf(excludes ? pattern.slice(1) : pattern)
    if (!operations.some(test)) {
      const nearest = closest(String(pattern), operations.flatMap(namesOf))
      throw new TypeError(
        `${OWNER}: "${pattern}" in ${option} matches no operation. Did you mean "${nearest}"?`,
      )
    }
    ;(excludes ? excluded : wanted).push(test)
  }
  if (wanted.length === 0 && excluded.length > 0) wanted.push(() => true)
  return (operation) => wanted.some((test) => test(operation)) && !excluded.some((test) => test(operation))
}

export function approvalOf(rule: unknown, operations: OpenApiOperation[]): Test {
  if (rule === undefined || typeof rule === 'boolean') return () => rule === true
  if (rule === 'writes') return ({ readOnly }) => !readOnly
  if (typeof rule === 'function' || Array.isArray(rule))
    return selectionOf('requireApproval', rule, operations)
  throw wrongOption(OWNER, 'requireApproval', "a boolean, 'writes', an array of patterns or a function", rule)
}

export function labellingOf(
  rule: unknown = [],
  operations: OpenApiOperation[],
): (operation: OpenApiOperation) => string[] {
  const lists = isObject(rule) ? Object.entries(rule) : [['*', rule] as const]
  const rules = lists.map(([pattern, labels]) => ({
    labels: labelsOf(OWNER, { labels }) ?? [],
    test: pattern === '*' ? () => true : selectionOf('labels', [pattern], operations),
  }))
  return (operation) => rules.flatMap(({ labels, test }) => (test(operation) ? labels : []))
}
