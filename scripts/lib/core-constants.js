// Reads the core's headers, so that its lists and its functions are spelt out only there.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { root } from './project.js'

const HEADERS = [
  'base/frame.h',
  'base/settings.h',
  'record/call.h',
  'record/messages.h',
  'record/record.h',
  'run/run.h',
]

/** By the name in TypeScript. */
const LISTS = {
  FrameType: 'CM_FRAME_TYPES',
  Stop: 'CM_STOPS',
  Status: 'CM_CALL_STATUSES',
  Need: 'CM_NEEDS',
  Message: 'CM_MESSAGES',
  Notice: 'CM_NOTICES',
  Wait: 'CM_WAITS',
  Sequel: 'CM_SEQUELS',
  Clearance: 'CM_CLEARANCES',
  Start: 'CM_STARTS',
}
/**
 * The enum's tag, and the prefix of its members.
 * @type {Record<string, [string, string]>}
 */
const ENUMS = {
  Feature: ['cm_feature', 'CM_'],
  Check: ['cm_check', 'CM_CHECK_'],
  Effect: ['cm_effect', 'CM_EFFECT_'],
  Mark: ['cm_mark', 'CM_MARK_'],
}
const NUMBERS = [
  'PREVIEW_BYTES',
  'MAX_BACKLOG_BYTES',
  'HELPER_SLOTS',
  'HELPER_SEATS',
  'MARKS_END',
  'FIRST_NOTICE',
]

/** @param {string} name */
const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())
/** @param {string} cType */
const typeOf = (cType) => ({ void: 'void', bool: 'boolean', cm_text: 'string' })[cType] ?? 'number'

function readHeaders() {
  return HEADERS.map((header) => readFileSync(join(root, 'csrc', header), 'utf8'))
    .join('\n')
    .replace(/\/\*[^]*?\*\//g, '')
    .replaceAll('\\\n', '')
}

/**
 * @param {string} source
 * @param {string} pattern
 */
function find(source, pattern) {
  const match = source.match(pattern)
  if (!match) throw new Error(`The core's headers have nothing like ${pattern}`)
  return match
}

/**
 * Each item's name, and its text if it has one.
 * @param {string} source
 * @param {string} macro
 */
function listIn(source, macro) {
  const [definition] = find(source, `(?<=#define ${macro}\\(X\\)).*`)
  return [...definition.matchAll(/X\((\w+)(?:, "(.*?)")?\)/g)].map(([, name, text]) => ({ name, text }))
}

/**
 * @param {string} source
 * @param {[string, string]} where
 */
function enumIn(source, [tag, prefix]) {
  const [, body] = find(source, `enum ${tag} \\{([^}]*)\\}`)
  return [...body.matchAll(/(\w+)(?: = (\d+))?/g)]
    .map(
      ([, name, value], index) => /** @type {const} */ ([name.slice(prefix.length), Number(value ?? index)]),
    )
    .filter(([name]) => name !== 'COUNT')
}

/** The functions of run.h that take a run, apart from `cm_run_free`. */
export function runFunctions(source = readHeaders()) {
  return [...source.matchAll(/^(\w+) (cm_run_(?!free)(\w+))\(cm_run \*run([^)]*)\);/gm)].map(
    ([, result, symbol, name, rest]) => ({
      name: camelCase(name),
      symbol,
      result: typeOf(result),
      parameters: [...rest.matchAll(/(\w+) (\w+)/g)].map(
        ([, type, each]) => `${camelCase(each)}: ${typeOf(type)}`,
      ),
    }),
  )
}

/** @type {(opening: string, lines: string[], closing: string) => string} */
const block = (opening, lines, closing) => [opening, ...lines.map((line) => `  ${line}`), closing].join('\n')

/**
 * @param {string} name
 * @param {(readonly [string, string | number])[]} entries
 */
function table(name, entries) {
  const lines = entries.map(([key, value]) => `${key}: ${value},`)
  return block(`export const ${name} = {`, lines, '} as const')
}

/**
 * @param {string} source
 * @param {string} name
 */
function number(source, name) {
  const [, count, shift = 0] = find(source, `#define CM_${name} \\D*(\\d+)(?: << (\\d+))?`)
  return `export const ${name} = ${Number(count) << Number(shift)}`
}

/** The text of lib/core/constants.ts. */
export function coreConstants() {
  const source = readHeaders()
  const functions = runFunctions(source)
  /** @type {(name: string, texts: string[]) => string} */
  const strings = (name, texts) => `export const ${name} = ${JSON.stringify(texts)} as const`
  return `${[
    `// Made by the build from the headers in csrc/, which document it all: ${HEADERS.join(', ')}.`,
    ...Object.entries(LISTS).map(([name, macro]) =>
      table(
        name,
        listIn(source, macro).map((item, index) => [item.name, index]),
      ),
    ),
    ...Object.entries(ENUMS).map(([name, where]) => table(name, enumIn(source, where))),
    NUMBERS.map((name) => number(source, name)).join('\n'),
    strings(
      'CALL_STATUSES',
      listIn(source, LISTS.Status).map(({ text }) => text),
    ),
    strings(
      'SETTING_NAMES',
      listIn(source, 'CM_SETTINGS').map(({ name }) => camelCase(name)),
    ),
    block(
      'export interface RunFunctions {',
      functions.map(({ name, parameters, result }) => `${name}(${parameters.join(', ')}): ${result}`),
      '}',
    ),
    table(
      'RUN_FUNCTIONS',
      functions.map(({ name, symbol, result }) => [name, `['${symbol}', '${result}']`]),
    ),
  ].join('\n\n')}\n`
}
