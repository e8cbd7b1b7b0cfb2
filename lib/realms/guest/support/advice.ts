// What a program should do instead, when it reached for something that is not there.
import { WRAPPER_HEAD } from '../../prepare/contract.js'
import type { GuestFailure, GuestOptions } from '../contract.js'
import type { PromiseMisuse } from '../kit.js'
import { SPREAD } from '../missing-await.js'

export interface Advice {
  /** Added to the message. */
  hint?: string
  /** A name that was probably meant as a tool. */
  wanted?: string
}

const USE_TOOLS = 'use the external_* functions'
const HASH_HINT = "For a hash, use `await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text))`."

const UNAVAILABLE: [names: string, hint: string][] = [
  [
    'require module exports importScripts',
    `Modules are not available: use plain JavaScript, and for anything outside the program ${USE_TOOLS}.`,
  ],
  [
    'fetch XMLHttpRequest WebSocket EventSource axios http https Request Headers FormData',
    `The network is not available this way: ${USE_TOOLS}.`,
  ],
  [
    'process Deno Bun os child_process',
    `The process and its environment are not available: ${USE_TOOLS}, and \`return\` the result.`,
  ],
  [
    'fs __dirname __filename readFile readFileSync writeFile writeFileSync',
    `The file system is not available this way: ${USE_TOOLS}.`,
  ],
  ['window self global', 'It is not available: use `globalThis`.'],
  [
    'document navigator location alert prompt confirm',
    `A browser is not available: ${USE_TOOLS}, and \`return\` the result.`,
  ],
  [
    'localStorage sessionStorage indexedDB',
    'Storage is not available, and nothing is kept between runs: `return` what you need later.',
  ],
  ['File FileReader', 'It is not available: use strings, `Uint8Array`, `Buffer` or `Blob`.'],
  ['Worker', 'Threads are not available: use `Promise.all` to run calls in parallel.'],
  ['_ lodash moment dayjs', 'Libraries are not available: use plain JavaScript.'],
  ['WebAssembly SharedArrayBuffer Atomics', 'It is not available: use plain JavaScript and `ArrayBuffer`.'],
  ['Papa parseCSV toCSV', 'There are no libraries, but `parseCsv(text)` and `toCsv(rows)` are globals.'],
  [
    'DOMParser XMLParser xml2js parseXML',
    'There are no libraries, but `parseXml(text)` gives XML as plain data.',
  ],
  ['YAML yaml jsyaml parseYAML', 'There are no libraries, but `parseYaml(text)` is a global.'],
  [
    'zlib pako fflate gunzip gunzipSync JSZip AdmZip',
    "There are no libraries, but `unzip(bytes)` and `new DecompressionStream('gzip')` are globals.",
  ],
  ['createHash CryptoJS md5 sha256', HASH_HINT],
  ['sleep delay wait', 'To wait, use: await new Promise((r) => setTimeout(r, ms))'],
  ['print', 'Use `console.log`, or `return` the value.'],
]

/** Names that models put in front of a tool, having seen them in other systems. */
const NAMESPACES =
  'functions tools tool codemode external externals api mcp client multi_tool_use default_api'

/** Functions that other systems give for calling a tool by its name. */
const DISPATCHER = /^(?:call|invoke|run|use|execute)_?(?:[Mm]cp_?)?(?:[Tt]ool|[Ff]unction)$/

const TOOLS_ARE_GLOBAL = 'Tools are global functions named external_<id>.'

const TEXT_METHOD = /\.(?:trim|split|match|replace|replaceAll|startsWith|substring)(?:\(| is not a function)/

const BUILTIN_METHODS = [Array.prototype, String.prototype, Map.prototype, Set.prototype]

const isIn = (names: string, name: string): boolean => names.split(' ').includes(name)

function hintFor(name: string): string | undefined {
  return UNAVAILABLE.find(([names]) => isIn(names, name))?.[1]
}

/** The last name of a call such as `name(…)`, `name.a.b(…)` or `name['a'](…)`, on the given line if it is there. */
function calledName(name: string, source: string, line: string): string | undefined {
  const member = String.raw`\s*\??\.\s*([\w$]+)|\s*(?:\?\.)?\[\s*["'\x60]([^"'\x60]+)["'\x60]\s*\]`
  const call = new RegExp(String.raw`(?<![\w$.])${name.replaceAll('$', '\\$')}(?:${member})*\s*(?:\?\.)?\(`)
  const match = call.exec(line) ?? call.exec(source)
  return match === null ? undefined : (match[1] ?? match[2] ?? name)
}

function adviseOnUndefined(name: string, source: string, line: string): Advice {
  const hint = hintFor(name)
  const called = calledName(name, source, line)
  if (hint !== undefined) return { hint, wanted: isIn('sleep delay wait', name) ? called : undefined }
  if (DISPATCHER.test(called ?? '') && (called === name || isIn(NAMESPACES, name))) {
    const id = new RegExp(String.raw`${called}\(\s*(?:\{\s*name:\s*)?["'\x60]([\w.-]+)`).exec(line)?.[1]
    return { hint: TOOLS_ARE_GLOBAL, wanted: id }
  }
  if (isIn(NAMESPACES, name)) return { hint: TOOLS_ARE_GLOBAL, wanted: called }
  if (name.startsWith('external')) return { wanted: called ?? name }
  // `rows.push(…)` on a variable that was never declared is no tool call.
  const isBuiltinMethod = called !== name && BUILTIN_METHODS.some((methods) => `${called}` in methods)
  return { wanted: isBuiltinMethod && !line.includes(`await ${name}`) ? undefined : called }
}

function continuesLine(message: string, line: string, above: string): boolean {
  // A brace may as well end a block, which nothing continues. Calling an object literal gives it away.
  if (above.trimEnd().endsWith('}') && !/^(?:\{.*\} is )?not a function/.test(message)) return false
  return /^\s*[([]/.test(line) && /[\w)\]}"'`]$/.test(above.trimEnd()) && !above.includes('//')
}

/** `source` is the text of the prepared function. */
export function advise(
  { name, message, line: lineNumber = 0 }: GuestFailure,
  source: string,
  { engine }: GuestOptions,
): Advice {
  const lines = source.slice(WRAPPER_HEAD.length - 1).split('\n')
  const line = lines[lineNumber - 1] ?? ''
  const undefinedName = name === 'ReferenceError' && /^'?([\w$]+)'? is not defined$/.exec(message)?.[1]
  if (undefinedName) return adviseOnUndefined(undefinedName, source, line)
  const parsesAgain =
    name === 'SyntaxError'
      ? /\[object Object\]|token: 'object'/.test(message)
      : /not a function/.test(message) && /\.json\(\)/.test(line)
  if (parsesAgain) return { hint: "A tool's reply is already parsed: use it as it is." }
  if (name !== 'TypeError') return {}
  // QuickJS does not say what was no function, so there the line has to.
  if (TEXT_METHOD.test(message === 'not a function' ? line : message) && source.includes('external_'))
    return {
      hint: 'If that is a reply in JSON text, it arrived parsed. `external_x.raw(input)` gives the text.',
    }
  const grouped =
    /not a function/.test(message) && /\b(external_[\w$]*)\.(?!call\b|apply\b|bind\b)([\w$]+)\(/.exec(line)
  if (grouped) return { hint: TOOLS_ARE_GLOBAL, wanted: `${grouped[1]}_${grouped[2]}` }
  // QuickJS does not say what was no function.
  const property =
    /^globalThis\.([\w$-]+) is not a function/.exec(message)?.[1] ??
    (message === 'not a function'
      ? /globalThis(?: *\))?\s*(?:\.|\[["'])([\w$-]+)(?:["']\])?\(/.exec(line)?.[1]
      : undefined)
  if (property !== undefined) return hintFor(property) ? { hint: hintFor(property) } : { wanted: property }
  if (engine !== 'node' && /crypto\.(subtle\.(?!digest)|create)/.test(line))
    return {
      hint: `Of \`crypto\`, only \`randomUUID\`, \`getRandomValues\` and \`subtle.digest\` are available. ${HASH_HINT}`,
    }
  if (continuesLine(message, line, lines.slice(0, lineNumber - 1).findLast((above) => above.trim()) ?? ''))
    return {
      hint: `Line ${lineNumber} starts with \`${line.trimStart()[0]}\`, so it continues the line above. If it should not, put a semicolon between them.`,
    }
  return {}
}

export function describeMisuse({ key }: PromiseMisuse, line: number | undefined): string {
  let use = `reads \`${String(key)}\` from a Promise`
  if (key === Symbol.iterator || key === Symbol.asyncIterator) use = 'iterates over a Promise'
  else if (key === Symbol.toPrimitive) use = 'uses a Promise as a string or a number'
  else if (key === SPREAD) use = 'copies the fields of a Promise'
  else if (key === 'toJSON') use = 'writes a Promise as JSON'
  return `${line === undefined ? 'The program' : `Line ${line}`} ${use}: add the missing \`await\` to get its value first.`
}
