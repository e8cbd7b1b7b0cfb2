// What a schema says beyond its type, as doc comments.
import { kindsOf, type SchemaObject } from '../../base/schema-document.js'

/** Also bounds the depth, and ends a cycle. */
const MAX_JSON_VALUES = 500

/** Undefined for a value that is too large to show or is not JSON. */
export function boundedJson(value: unknown): string | undefined {
  if (typeof value === 'string') return escapeFences(JSON.stringify(value))
  if (typeof value === 'number') return JSON.stringify(value)
  let count = 0
  try {
    const json: string | undefined = JSON.stringify(value, (_key, member: unknown) => {
      if (++count > MAX_JSON_VALUES) throw new RangeError('too large')
      return member
    })
    return json && escapeFences(json)
  } catch {
    return undefined
  }
}

/** The declarations are shown inside a Markdown fence. In a string literal the escapes change nothing. */
function escapeFences(text: string): string {
  return text.includes('```') ? text.replace(/`{3,}/g, (fence) => '\\`'.repeat(fence.length)) : text
}

const TAGS = new Set(
  `default format pattern minimum exclusiveMinimum maximum exclusiveMaximum multipleOf minLength maxLength
  contentEncoding contentMediaType minItems maxItems contains minContains maxContains minProperties maxProperties
  propertyNames dependentRequired dependentSchemas dependencies not if then else example examples`.split(
    /\s+/,
  ),
)
const FLAGS = new Set(['deprecated', 'readOnly', 'writeOnly', 'uniqueItems'])
const UNQUOTED = new Set(['format', 'pattern', 'contentEncoding', 'contentMediaType'])
const LONG_PATTERN = 60

/** What schema generators add to every integer, record and formatted string. */
function isBoilerplate(schema: SchemaObject, keyword: string, shown: string): boolean {
  if (keyword === 'minimum') return schema.minimum === Number.MIN_SAFE_INTEGER
  if (keyword === 'maximum') return schema.maximum === Number.MAX_SAFE_INTEGER
  if (keyword === 'propertyNames') return shown === '{"type":"string"}'
  return keyword === 'pattern' && schema.format !== undefined && shown.length > LONG_PATTERN
}

function tagsOf(schema: SchemaObject): string[] {
  const tags = kindsOf(schema).includes('integer') ? ['@integer'] : []
  for (const keyword of Object.keys(schema)) {
    const value = schema[keyword]
    if (FLAGS.has(keyword) && value === true) tags.push(`@${keyword}`)
    if (!TAGS.has(keyword) || value === undefined) continue
    const shown =
      typeof value === 'string' && UNQUOTED.has(keyword)
        ? value
        : (boundedJson(value) ?? '(too large to show)')
    if (!isBoilerplate(schema, keyword, shown)) tags.push(`@${keyword} ${shown}`)
  }
  return tags
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[\s_-]/g, '')
}

/** A title counts only where it is the sole description and does more than respell `name`. */
export function notesOf(schema: SchemaObject, name: string): string[] {
  const { description, title } = schema
  const notes: string[] = []
  if (typeof description === 'string') notes.push(description.trim())
  else if (typeof title === 'string' && lettersOf(title) !== lettersOf(name)) notes.push(title.trim())
  if (notes[0] === '') notes.pop()
  const tags = tagsOf(schema)
  if (tags.length > 0) notes.push(tags.join(' '))
  return notes
}

const NEEDS_CARE = /[\0\n\r\u2028\u2029]|```|\*\//

/** The comment followed by `separator`, or nothing when there is nothing to say. */
export function docComment(notes: readonly string[], separator: string): string {
  if (notes.length === 0) return ''
  const text = notes.join(notes.some((note) => note.includes('\n')) ? '\n' : ' ')
  if (!NEEDS_CARE.test(text)) return `/** ${text} */${separator}`
  const lines = escapeFences(text)
    .replaceAll('*/', '*\\/')
    .replaceAll('\0', ' ')
    .split(/\r\n|[\n\r\u2028\u2029]/)
  if (lines.length === 1) return `/** ${lines[0]} */${separator}`
  return `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join('\n')}\n */${separator}`
}
