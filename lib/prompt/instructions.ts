// What the model is told. The same input always gives the same bytes, so prompt caches hold.
import type { Limits } from '../base/limits.js'
import type { TransportTraits } from '../base/traits.js'
import { renderDeclarations } from './declarations/index.js'
import type { ShownTool } from './declarations/shown-tool.js'

export interface InstructionsInput {
  /** Of the code tool. The search tool's is `<id>_search`. */
  id: string
  tools: readonly ShownTool[]
  discovery: 'inline' | 'search'
  timeout: number
  limits: Limits
  /** Absent for someone else's transport, of which nothing is known. */
  traits?: TransportTraits
  /** There is a store. */
  durable?: boolean
  approval?: 'plan'
  /** With `jobs`: how long a run may go on. */
  jobMs?: number | undefined
  /** The program runs in a `LocalSandbox`, which isolates nothing. */
  unisolated: boolean
}

const DAY_MS = 86_400_000
const MAX_GROUPS_SHOWN = 30
const MAX_GROUP_NAME = 24
/** Up to this many characters, the search instructions list every function's name. */
const MAX_NAME_LIST = 900

const PROGRAMS_RULE = '`await listPrograms()` lists saved programs; `await runProgram(name, input)` runs one.'
const PAGES_RULE =
  'An HTTP GET gives one page of a list. `await external_x.all(input)` gives all pages, joined.'
const MCP_RULE =
  'A tool from an MCP server returns its data, not the MCP envelope: `structuredContent` if there is any, else ' +
  'the text. A reply with other kinds of block, such as ' +
  'images, arrives as `{ content }`. An `isError` reply throws. To see an image, return its ' +
  "`{ type: 'image', data, mimeType }` block. A 64-bit integer comes, and may go, as a string."

const PLAN_RULE =
  'A person approves all writes at once, from a preview in which their replies are stand-ins. So read first, and pass a ' +
  "write's reply on field by field as it is: to calculate with it, or to read by it, costs another approval."
const FILES_RULE =
  "Also there: `parseXml(text, { arrays: ['item'] })` (plain objects, with `@attribute` and `#text` keys), " +
  '`parseYaml(text)`, `unzip(bytes)` (a `Buffer` by path), `DecompressionStream` (gzip) and `crypto.subtle.digest` (SHA, MD5).'

/** Someone else's transport defines only `external_…` functions, which take one argument. */
function searchDeclarations({ traits }: InstructionsInput): string {
  const [search, describe] = traits
    ? ['searchTools(query: string, options?: { limit?: number })', 'describeTools(names: string[])']
    : [
        'external_searchTools(input: { query: string; limit?: number })',
        'external_describeTools(input: { names: string[] })',
      ]
  return `type FoundTool = { name: string; description: string; signature: string };
/** Best match first. Say in plain words what you want to do. */
declare function ${search}: Promise<FoundTool[]>;
declare function ${describe}: Promise<FoundTool[]>;`
}

function formatBytes(bytes: number): string {
  if (bytes > 0 && bytes % 2 ** 20 === 0) return `${bytes / 2 ** 20} MiB`
  return bytes > 0 && bytes % 1024 === 0 ? `${bytes / 1024} KiB` : `${bytes} bytes`
}

function formatDuration(ms: number): string {
  if (ms > DAY_MS && ms % DAY_MS === 0) return `${ms / DAY_MS} days`
  return ms % 1000 === 0 ? `${ms / 1000} s` : `${ms} ms`
}

function replyRule({ traits }: InstructionsInput): string {
  const rule = 'A reply that is JSON text arrives parsed, unless its type is `string`.'
  return traits ? `${rule} \`external_x.raw(input)\` gives it untouched.` : rule
}

function environmentRule({ traits, unisolated }: InstructionsInput): string {
  if (unisolated) {
    return "The program runs in Node.js on the user's machine, without isolation. Act only through the tools."
  }
  if (!traits) return 'Use only standard JavaScript and the tools.'
  if (traits.engine === 'node') return 'The program runs in Node.js in a sandbox. Act only through the tools.'
  return (
    'There is no `import`, `require`, `fetch`, `process`, file system or network: only the tools reach outside. ' +
    'Timers, `URL`, `TextEncoder`, `Buffer`, `structuredClone` and `crypto.randomUUID` work.'
  )
}

/** Only our transports have these. The zone of a sandbox cannot be known from here. */
function libraryRule({ traits }: InstructionsInput): string | false {
  if (!traits) return false
  const zone =
    traits.engine === 'node'
      ? "the sandbox's zone"
      : `the zone ${new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC'}`
  return `\`parseCsv(text)\` gives an object of strings per row; \`toCsv(rows)\` writes CSV. \`Temporal\` works. \`Date\` uses ${zone}.`
}

/** Someone else's transport is held to the timeout and the call limits only. */
function limitsRule({ timeout, limits, traits, tools, jobMs }: InstructionsInput): string {
  const exception = tools.some((tool) => tool.isSerial) ? ' unless marked' : ''
  const parts = [
    `${formatDuration(jobMs ?? timeout)} in all`,
    traits && limits.cpuTimeMs < (jobMs ?? timeout) && `${formatDuration(limits.cpuTimeMs)} of CPU time`,
    traits?.memoryLimitMb && `${traits.memoryLimitMb} MB of memory`,
    `${limits.maxCalls} tool calls (${limits.maxConcurrentCalls} at once${exception}; the rest wait)`,
    traits && `a result of ${formatBytes(limits.maxResultBytes)}`,
    traits && `${limits.maxLogLines} log lines or ${formatBytes(limits.maxLogBytes)} of logs`,
  ]
  return `Limits per run: ${parts.filter(Boolean).join(', ')}.`
}

const WRITES_RULE =
  'If a run that wrote fails, send the whole mended program with its `runId` as `retryOf`: `done` writes are ' +
  'skipped, so keep their arguments. Check an `unknown` one with a read first.'

function valuesRule({ traits }: InstructionsInput): string {
  const functions = traits
    ? '`saveValue(key, data)`, `loadValue(key)` and `listValues()`'
    : '`external_saveValue({ key, value })`, `external_loadValue({ key })` and `external_listValues()`'
  return `The async ${functions} keep JSON data between runs, out of your context.`
}

function jobsRule({ timeout }: InstructionsInput): string {
  return (
    'A program may wait for days: `await new Promise((r) => setTimeout(r, ms))` survives restarts, and ' +
    '`await waitFor(name, { timeoutMs })` gives the data of a signal from the application, or throws `TimeoutError`. ' +
    `One that needs more than ${formatDuration(timeout)} answers \`Running\` and goes on. Its outcome comes later: ` +
    'do not poll, and do not send it again.'
  )
}

function rules(input: InstructionsInput): string[] {
  const { tools } = input
  return [
    'Write the body of an async function: `await` at the top level, and `return` the answer as JSON data.',
    'Each tool is an async `external_…` function that takes one argument. These exist only inside the program.',
    replyRule(input),
    'Do the whole task in one program. Run independent calls with `Promise.all`. Filter and total in code: ' +
      'you see only the returned value and `console.log` output.',
    `A failed call throws; catch it to carry on. ${WRITES_RULE} No variable survives between runs.`,
    input.durable === true && valuesRule(input),
    input.jobMs !== undefined && jobsRule(input),
    input.durable === true && input.traits !== undefined && PROGRAMS_RULE,
    input.approval === 'plan' && PLAN_RULE,
    environmentRule(input),
    libraryRule(input),
    input.traits !== undefined && FILES_RULE,
    limitsRule(input),
    tools.some((tool) => tool.mayNeedApproval) &&
      "Some calls need a person's approval. Without it they throw `ApprovalError`: do not retry those.",
    tools.some((tool) => tool.isPaged) && PAGES_RULE,
    tools.some((tool) => tool.fromMcp) && MCP_RULE,
  ].filter((rule) => rule !== false)
}

/** A hint at what can be found: every name if they are few, else the commonest first words of the ids. */
function overview(tools: readonly ShownTool[]): string {
  const names = tools.map((tool) => tool.name).join(', ')
  if (names.length <= MAX_NAME_LIST) return names && ` They are: ${names}.`
  const counts = new Map<string, number>()
  for (const { name } of tools) {
    const group = /^external_[_$]*.[a-z0-9]*/.exec(name)?.[0] ?? name
    counts.set(group, (counts.get(group) ?? 0) + 1)
  }
  const groups = [...counts]
    .filter(([group, count]) => count > 1 && group.length <= 'external_'.length + MAX_GROUP_NAME)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_GROUPS_SHOWN)
    .map(([group, count]) => `${group.slice('external_'.length)} (${count})`)
  return groups.length > 1 ? ` Their names mostly start with: ${groups.join(', ')}.` : ''
}

function toolSection(input: InstructionsInput): string {
  const { id, tools, discovery } = input
  if (discovery === 'inline') {
    return tools.length === 0 ? 'There are no tools.' : `\`\`\`ts\n${renderDeclarations(tools)}\n\`\`\``
  }
  return (
    `The catalog holds ${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}.${overview(tools)}\n\n` +
    `Read a tool's signature before you call it, and never guess a name. Find tools with the \`${id}_search\` ` +
    `tool, or inside a program:\n\n\`\`\`ts\n${searchDeclarations(input)}\n\`\`\``
  )
}

/** For the agent's system prompt. */
export function renderInstructions(input: InstructionsInput): string {
  return [
    '# Code mode',
    `The \`${input.id}\` tool runs a TypeScript program, given as \`code\`, that calls other tools.`,
    rules(input)
      .map((rule) => `- ${rule}`)
      .join('\n'),
    `## Tools inside \`${input.id}\``,
    toolSection(input),
  ].join('\n\n')
}

/** The code tool's own description. It stays short, since some providers cap it. */
export function renderToolDescription({ id, discovery, traits }: InstructionsInput): string {
  const search = traits ? 'searchTools(query)' : 'external_searchTools({ query })'
  const where =
    discovery === 'search'
      ? `Find them with \`${id}_search\`, or with \`${search}\` in a program.`
      : 'The instructions declare them.'
  return (
    'Run a TypeScript program that calls tools as async `external_…` functions, and get back what it returns ' +
    `and logs. ${where} Use top-level \`await\`, and \`return\` only the data that you need.`
  )
}
