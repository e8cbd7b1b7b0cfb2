// Code written against the first release still compiles. api/ holds that release's reports, which are never edited.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import ts from 'typescript'
import { samples } from './samples.js'

const root = fileURLToPath(new URL('../..', import.meta.url))
const reports = join(root, 'test/released/api')

/** We make these and users read them, so they may gain required members. Any other type must fit in both directions. */
const ONLY_READ = ['ApprovalRequest']
/** Users make these and we read them, so they may come to allow more. */
const ONLY_WRITTEN = ['CodeModeConfig']

const entries = readdirSync(reports).map((name) => {
  const entry = name.replace('.api.md', '')
  return {
    name: entry,
    specifier: entry === 'index' ? 'codemode-isolate' : `codemode-isolate/${entry}`,
    report: /```ts\n([^]*)```/.exec(readFileSync(join(reports, name), 'utf8'))[1],
  }
})

/** Each pretends that the release had something which is gone, to show that the check would notice. */
const BREAKS = [
  ['export function sanitizeToolId', 'export function gone(): void;\n$&', /^gone is no longer exported$/],
  ['maxProcesses?: number;', '$& maxSpares?: number;', /Options\.maxSpares is gone/],
  ['recordArguments?: boolean;', '$& sample?: number;', /telemetry\.sample is gone/],
  ['timeout?: number;', 'timeout?: number | string;', /CodeModeConfig no longer takes/],
  ["| 'skipped';", ';', /CallStatus is no longer what it was/],
  [
    'sanitizeToolId(id: string): string',
    'sanitizeToolId(id: string): number',
    /sanitizeToolId is no longer what/,
  ],
]
const index = entries.find(({ name }) => name === 'index')
const broken = BREAKS.map(([from, to, problem], at) => ({
  ...index,
  name: `broken-${at}`,
  report: index.report.replace(from, to),
  problem,
}))

const pathOf = (name, extension = 'ts') => join(root, `released-${name.replace(/\W/g, '-')}.${extension}`)
const sources = new Map(samples.map(({ name, code }) => [pathOf(name), code]))
for (const { name, specifier, report } of [...entries, ...broken]) {
  sources.set(pathOf(`${name}-then`, 'd.ts'), `${report}\nexport {}`)
  sources.set(pathOf(`${name}-now`), `export * from '${specifier}'`)
}
const inference = join(root, 'test/released/inference.ts')

const options = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  allowJs: true,
  resolveJsonModule: true,
  types: ['node'],
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.NodeNext,
}
const host = ts.createCompilerHost(options)
host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors
host.getCurrentDirectory = () => root
host.readFile = (file) => sources.get(file) ?? ts.sys.readFile(file)
const program = ts.createProgram([...sources.keys(), inference], options, host)
const checker = program.getTypeChecker()

function exportsOf(path) {
  const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)))
  const resolve = (symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol
  return new Map(symbols.map((symbol) => [symbol.name, resolve(symbol)]))
}

/** An optional member can vanish and leave the types assignable, but an object literal with it no longer compiles. */
function* missingMembers(path, given, current, seen = new Set()) {
  const [then, now] = [given, current].map((type) => checker.getNonNullableType(type))
  const isOurs = then.symbol?.declarations?.some((node) => sources.has(node.getSourceFile().fileName))
  if (!isOurs || seen.has(then) || then.isTypeParameter()) return
  seen.add(then)
  for (const member of then.getProperties()) {
    const kept = now.getProperty(member.name)
    if (!kept) yield `${path}.${member.name} is gone`
    else
      yield* missingMembers(
        `${path}.${member.name}`,
        ...[member, kept].map((one) => checker.getTypeOfSymbol(one)),
        seen,
      )
  }
  const [before, after] = [then, now].map((type) => type.getConstructSignatures()[0]?.parameters[0])
  if (before && after)
    yield* missingMembers(`${path}()`, ...[before, after].map((one) => checker.getTypeOfSymbol(one)), seen)
}

function* problemsOf(entry) {
  const current = exportsOf(pathOf(`${entry.name}-now`))
  for (const [name, then] of exportsOf(pathOf(`${entry.name}-then`, 'd.ts'))) {
    const now = current.get(name)
    if (!now) {
      yield `${name} is no longer exported`
      continue
    }
    const isValue = then.flags & ts.SymbolFlags.Value
    const [before, after] = [then, now].map((one) =>
      isValue ? checker.getTypeOfSymbol(one) : checker.getDeclaredTypeOfSymbol(one),
    )
    yield* missingMembers(name, before, after)
    // Their parameters cannot be compared, but the functions and types that use them are.
    if (!isValue && then.declarations[0].typeParameters) continue
    if (!ONLY_WRITTEN.includes(name) && !checker.isTypeAssignableTo(after, before))
      yield `${name} is no longer what it was`
    if (!isValue && !ONLY_READ.includes(name) && !checker.isTypeAssignableTo(before, after))
      yield `${name} no longer takes all that it took`
  }
}

for (const entry of entries) {
  test(`${entry.specifier} has all that it had`, async () => {
    assert.deepEqual([...problemsOf(entry)], [])
    const values = [...exportsOf(pathOf(`${entry.name}-then`, 'd.ts'))].filter(
      ([, { flags }]) => flags & ts.SymbolFlags.Value,
    )
    const loaded = await import(entry.specifier)
    assert.notEqual(values.length, 0)
    for (const [name] of values) assert.equal(typeof loaded[name], 'function', name)
  })
}

for (const entry of broken)
  test(`the check notices: ${entry.problem.source}`, () =>
    assert.ok([...problemsOf(entry)].some((problem) => entry.problem.test(problem))))

test('the samples compile, and infer what they did', () => {
  const files = [
    inference,
    ...samples.map(({ name }) => pathOf(name)),
    ...entries.map(({ name }) => pathOf(`${name}-now`)),
  ]
  const errors = files.flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)))
  assert.equal(ts.formatDiagnostics([...program.getSyntacticDiagnostics(), ...errors], host), '')
})
