// A program is no module: imports that only types use go away, and the others fail with advice.
import { type Draft, Refusal } from './draft.js'
import { forEachFreeName } from './scope.js'
import { nextToken, quote } from './text.js'
import { bare, nameOf, type Node } from './tree.js'

const GLOBALS_INSTEAD = new Map([
  ['buffer', 'the global Buffer'],
  ['crypto', 'the global crypto, as in crypto.randomUUID() or crypto.subtle.digest(…)'],
  ['fast-xml-parser', 'the global parseXml(text)'],
  ['js-yaml', 'the global parseYaml(text)'],
  ['jszip', 'the global unzip(bytes)'],
  ['papaparse', 'the globals parseCsv(text) and toCsv(rows)'],
  ['querystring', 'the global URLSearchParams'],
  ['timers', 'the global setTimeout'],
  ['timers/promises', '`await new Promise((resolve) => setTimeout(resolve, ms))`'],
  ['url', 'the globals URL and URLSearchParams'],
  ['util', 'the globals TextEncoder, TextDecoder and structuredClone'],
  ['uuid', 'crypto.randomUUID()'],
  ['xml2js', 'the global parseXml(text)'],
  ['yaml', 'the global parseYaml(text)'],
  ['zlib', 'the globals DecompressionStream and CompressionStream'],
])

function unavailable(specifier: Node | undefined): string {
  const name = specifier?.type === 'StringLiteral' ? specifier.value.slice(0, 100) : undefined
  const instead = GLOBALS_INSTEAD.get(name?.replace(/^node:/, '') ?? '')
  return (
    `Cannot import${name === undefined ? '' : ` ${JSON.stringify(name)}`}: modules are not available. ` +
    (instead ? `Use ${instead} instead. For anything else, use` : 'Use') +
    ' plain JavaScript and the external_ functions, which are globals and need no import.'
  )
}

/** `import { external_add } from './tools'` asks for what is already a global. */
export function importsTool(specifier: Node): boolean {
  if (specifier.type !== 'ImportSpecifier') return false
  const { name } = specifier.local
  return name.startsWith('external_') && name === nameOf(specifier.imported)
}

export function refuseImport(statement: Node, specifier: Node): Refusal {
  return new Refusal(unavailable(specifier), statement.start)
}

/** Every outer name that the program uses as a value. What an alias points to counts only if the alias is used. */
export function findUsedNames(program: Node<'Program'>): Set<string> {
  const used = new Set<string>()
  const use = ({ name }: Node<'Identifier'>): void => void used.add(name)
  const aliases: Node<'TSImportEqualsDeclaration'>[] = []
  for (const statement of program.body) {
    if (statement.type === 'TSImportEqualsDeclaration') aliases.push(statement)
    else forEachFreeName(statement, use)
  }
  for (const alias of aliases.reverse()) if (used.has(alias.id.name)) forEachFreeName(alias, use)
  return used
}

/** Makes `import(x)` a rejected promise whose error is created at that very place, whatever the engine. */
export function rejectDynamicImport({ text, edits, wrapper }: Draft, call: Node<'CallExpression'>): void {
  const { callee } = call
  const specifier = call.arguments[0] && bare(call.arguments[0])
  const message = quote(unavailable(specifier))
  edits.wrap(callee, `${wrapper.helper('reject')}(`, '')
  edits.replace(callee.start, nextToken(text, callee.end) + 1, `new ${wrapper.helper('Error')}(${message}),`)
}
