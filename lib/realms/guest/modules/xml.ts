// `parseXml`: a document as plain data. No tree is built on the way, since one takes many times the text's memory.
import sax, { type SAXParser, type Tag } from 'sax'
import type { GlobalsModule, Kit } from '../kit.js'
import { checkExpansion, checkOptions, textIn } from '../support/input.js'

interface XmlOptions {
  /** Names of elements that are a list even when there is only one. */
  arrays?: string[]
  encoding?: string
}

interface OpenElement {
  fields: Map<string, unknown>
  /** With that of the elements inside it, so that a sentence with markup in it stays whole. */
  text: string
  hasOwnText: boolean
  hasElements: boolean
  keepsSpace: boolean
}

/** Only one whose text is in the document. Nothing is ever fetched. */
const ENTITY = /<!ENTITY\s+([^\s%]+)\s+(?:"([^"]*)"|'([^']*)')\s*>/g
const MAX_ENTITY_DEPTH = 16
/** On top of as many as the text has room to write out. */
const MAX_NESTED_ENTITIES = 10_000
/** An element that has had only other elements for this long is no sentence, and their text is not kept twice. */
const MAX_BORROWED_TEXT = 100_000
const DECLARATION_BYTES = 200

// The whole text is in memory already, so a long attribute costs nothing more.
Object.assign(sax, { MAX_BUFFER_LENGTH: Infinity })

function declaredEncoding(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, DECLARATION_BYTES))
  return /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)/.exec(start)?.[1]
}

/** A strict one, which knows the document's own entities. Each use counts towards the run's memory. */
function parserFor(kit: Kit, text: string): SAXParser {
  const entities: PropertyDescriptorMap = {}
  let expanded = 0
  for (const [, name, double, single] of text.matchAll(ENTITY)) {
    const value = double ?? single!
    if (value.includes(`&${name};`)) throw new SyntaxError(`parseXml: the entity &${name}; contains itself`)
    // A character may take two bytes, and is copied as the text around it is joined.
    const get = (): string => (
      checkExpansion(kit, `parseXml: &${name};`, 2 * (expanded += value.length)),
      value
    )
    entities[name!] ??= { get }
  }
  const options = {
    position: true,
    unparsedEntities: Object.keys(entities).length > 0,
    maxEntityDepth: MAX_ENTITY_DEPTH,
    maxEntityCount: MAX_NESTED_ENTITIES + text.length / 3,
  }
  const parser = sax.parser(true, options)
  Object.defineProperties(parser.ENTITIES, entities)
  parser.onerror = ({ message }) => {
    const [cause] = message.split('\n')
    if (cause!.startsWith('Parsed entity'))
      throw new RangeError(
        "parseXml: an entity contains itself, or expands to too much for this run's memory",
      )
    const near = JSON.stringify(text.slice(Math.max(0, parser.position - 40), parser.position))
    throw new SyntaxError(
      `parseXml: ${cause!.replace(/\.$/, '')} on line ${parser.line + 1}, at the end of ${near}`,
    )
  }
  return parser
}

function opened(fields: OpenElement['fields'], keepsSpace: boolean): OpenElement {
  return { fields, text: '', hasOwnText: false, hasElements: false, keepsSpace }
}

function readDocument(text: string, parser: SAXParser, arrays: string[]): object {
  const document = opened(new Map(), false)
  const parents: OpenElement[] = []
  let open = document

  parser.onopentag = (tag) => {
    const { attributes } = tag as Tag
    if (open === document && open.hasElements) parser.onerror(new Error('A second root element'))
    const fields = new Map<string, unknown>()
    for (const name of Object.keys(attributes)) fields.set(`@${name}`, attributes[name])
    const keepsSpace = (attributes['xml:space'] ?? (open.keepsSpace && 'preserve')) === 'preserve'
    open.hasElements = true
    parents.push(open)
    open = opened(fields, keepsSpace)
  }
  function addText(part: string): void {
    if (open.hasOwnText || open.text.length < MAX_BORROWED_TEXT) open.text += part
  }
  parser.ontext = parser.oncdata = (part) => {
    open.hasOwnText ||= part.trim() !== ''
    addText(part)
  }
  parser.onclosetag = (name) => {
    const { fields, text: whole, hasOwnText, hasElements, keepsSpace } = open
    const content = hasElements && !hasOwnText ? '' : keepsSpace ? whole : whole.trim()
    if (fields.size > 0 && content !== '') fields.set('#text', content)
    const data = fields.size === 0 ? content : Object.fromEntries(fields)

    open = parents.pop()!
    addText(whole)
    const earlier = open.fields.get(name)
    if (Array.isArray(earlier)) earlier.push(data)
    else if (earlier !== undefined) open.fields.set(name, [earlier, data])
    else open.fields.set(name, arrays.includes(name) && open !== document ? [data] : data)
  }
  parser.write(text).close()
  if (!document.hasElements) throw new SyntaxError('parseXml: the text has no element')
  return Object.fromEntries(document.fields)
}

export default function xml(kit: Kit): GlobalsModule {
  function parseXml(input: unknown, options: XmlOptions = {}): object {
    checkOptions('parseXml', options, { arrays: 'array', encoding: 'string' })
    // XML reads every kind of line end as one.
    const text = textIn(kit, 'parseXml', input, options.encoding, declaredEncoding).replace(/\r\n?/g, '\n')
    return readDocument(text, parserFor(kit, text), options.arrays ?? [])
  }
  return { globals: { parseXml } }
}
