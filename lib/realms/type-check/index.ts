// Finds a program's sure mistakes with TypeScript. Most of the compiler's own errors are about programs that work,
// so we ask it for types, and judge only what concerns a tool's declared input or output.
import type TypeScript from 'typescript'
import { type ProgramFacts, WRAPPER_HEAD } from '../prepare/contract.js'
import { prepare, withPlainLineEnds } from '../prepare/index.js'
import { readSource, type Source } from '../prepare/source.js'
import { Arguments } from './arguments.js'
import { type Compiler, openCompiler, type Unit } from './compiler.js'
import type { Mistake, TypeCheckAnswer, TypeCheckRequest } from './contract.js'
import { findBadNames } from './names.js'
import { Replies } from './replies.js'
import { Trust } from './trust.js'
import type { Finding } from './types.js'

function findBadCalls(
  unit: Unit,
  trust: Trust,
  { tools }: TypeCheckRequest,
  { probed }: ProgramFacts,
): Finding[] {
  const { ts, checker } = unit
  return unit.nodes.filter(ts.isCallExpression).flatMap((call): Finding[] => {
    const callee = call.expression
    if (!ts.isIdentifier(callee) || !Object.hasOwn(tools, callee.text) || trust.assigned.has(callee.text))
      return []
    const name = callee.text
    const tool = tools[name]
    const symbol = checker.resolveName(name, callee, ts.SymbolFlags.Value, false)
    if (tool) return unit.isDeclared(symbol) ? new Arguments(unit, trust, name, tool).check(call) : []
    return symbol || probed?.includes(name)
      ? []
      : [{ node: callee, message: `There is no tool ${name}.`, wanted: name }]
  })
}

/** Most programs that catch a failure only report it. One that then calls a tool, or lacks this one, has a way round. */
function hasFallback({ ts }: Unit, { node, wanted }: Finding): boolean {
  const block = ts.findAncestor(
    node,
    (each) => !!each.parent && ts.isTryStatement(each.parent) && each.parent.tryBlock === each,
  )
  const handler = (block?.parent as TypeScript.TryStatement | undefined)?.catchClause
  return !!handler && (!!wanted || handler.getText().includes('external_'))
}

function findMistakes(unit: Unit, request: TypeCheckRequest, facts: ProgramFacts): Mistake[] {
  const trust = new Trust(unit)
  const replies = new Replies(unit, trust)
  const findings = [
    ...findBadCalls(unit, trust, request, facts),
    ...replies.findMissingFields(facts.reads ?? []),
    ...replies.findBadIterations(),
    ...findBadNames(unit, trust),
  ]
  return findings
    .filter((finding) => !hasFallback(unit, finding))
    .sort((a, b) => a.node.pos - b.node.pos)
    .map(({ node, ...finding }) => {
      const { line, character } = unit.file.getLineAndCharacterOfPosition(node.getStart())
      return { ...finding, line: line + 1, column: character + 1 - (line === 0 ? WRAPPER_HEAD.length : 0) }
    })
}

export default function createTypeCheck(ts: Compiler): (request: TypeCheckRequest) => TypeCheckAnswer {
  const compile = openCompiler(ts)
  return (request) => {
    const prepared = prepare(request.program, 'node')
    const facts = JSON.parse(prepared.facts) as ProgramFacts
    const { warnings = [], error } = facts
    if (error) return { mistakes: [], warnings, syntaxError: error }
    const check = (code: string): Mistake[] =>
      findMistakes(compile(code, request.declarations), request, facts)
    const { text } = readSource(withPlainLineEnds(request.program)) as Source
    const found = check(`${WRAPPER_HEAD}${text}\n})`)
    // A model's annotations may be untrue and do no harm, so a mistake must still be there without them.
    const confirmed = found.length > 0 ? check(prepared.code) : []
    const isConfirmed = ({ line, message }: Mistake): boolean =>
      confirmed.some(
        (other) => other.line === line && other.message.replace(/\s+/g, '') === message.replace(/\s+/g, ''),
      )
    return { mistakes: found.filter(isConfirmed), warnings }
  }
}
