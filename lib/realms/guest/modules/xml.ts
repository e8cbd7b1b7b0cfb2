// `parseXml`: a document as plain data.
import { parseXml as parseDocument, XmlElement, XmlError, XmlText } from '@rgrove/parse-xml'
import type { GlobalsModule, Kit } from '../kit.js'
import { checkExpansion, checkOptions, textIn } from '../support/input.js'

interface XmlOptions {
  /** Names of elements that are a list even when there is only one. */
  arrays?: string[]
  encoding?: string
}

/** Only one whose text is in the document. Nothing is ever fetched. */
const ENTITY = /<!ENTITY\s+([^\s%]+)\s+(?:"([^"]*)"|'([^']*)')\s*>/g
const DECLARATION_BYTES = 200

function declaredEncoding(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, DECLARATION_BYTES))
  return /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)/.exec(start)?.[1]
}

/** The library leaves a document's own entities to its caller. Each use counts towards the run's memory. */
function entityResolver(kit: Kit, text: string): (reference: string) => string | undefined {
  const declared = new Map<string, string>()
  for (const [, name, double, single] of text.matchAll(ENTITY))
    if (!declared.has(`&${name};`)) declared.set(`&${name};`, double ?? single!)
  /** Undefined while an entity is being expanded. */
  const expanded = new Map<string, string | undefined>()
  let length = 0

  function expand(reference: string, source: string): string {
    if (expanded.has(reference)) throw new SyntaxError(`parseXml: the entity ${reference} contains itself`)
    if (source.includes('<'))
      throw new SyntaxError(`parseXml: the entity ${reference} holds markup, and only text is read`)
    expanded.set(reference, undefined)
    const value = parseDocument(`<entity>${source}</entity>`, { resolveUndefinedEntity: resolve }).text
    expanded.set(reference, value)
    return value
  }

  function resolve(reference: string): string | undefined {
    const source = declared.get(reference)
    if (source === undefined) return undefined
    const value = expanded.get(reference) ?? expand(reference, source)
    // A character may take two bytes, and is copied as the text around it is joined.
    checkExpansion(kit, `parseXml: the entity ${reference}`, 4 * (length += value.length))
    return value
  }
  return resolve
}

function dataOf(element: XmlElement, arrays: string[]): unknown {
  const fields = new Map<string, unknown>(
    Object.entries(element.attributes).map(([name, value]) => [`@${name}`, value]),
  )
  let hasText = false
  let hasElements = false
  for (const child of element.children) {
    if (child instanceof XmlText) hasText ||= child.text.trim() !== ''
    if (!(child instanceof XmlElement)) continue
    hasElements = true
    const earlier = fields.get(child.name)
    const data = dataOf(child, arrays)
    if (Array.isArray(earlier)) earlier.push(data)
    else if (earlier !== undefined) fields.set(child.name, [earlier, data])
    else fields.set(child.name, arrays.includes(child.name) ? [data] : data)
  }
  // With its children's text, so that a sentence with markup in it stays whole.
  const text = hasText || !hasElements ? textOf(element) : ''
  if (fields.size === 0) return text
  if (text !== '') fields.set('#text', text)
  return Object.fromEntries(fields)
}

const textOf = (element: XmlElement): string =>
  element.preserveWhitespace ? element.text : element.text.trim()

export default function xml(kit: Kit): GlobalsModule {
  function parseXml(input: unknown, options: XmlOptions = {}): unknown {
    checkOptions('parseXml', options, { arrays: 'array', encoding: 'string' })
    const given = textIn(kit, 'parseXml', input, options.encoding, declaredEncoding)
    // Templates leave a line break before the declaration, which XML forbids.
    const text = given.replace(/^(\s+)(<\?xml[^>]*>)/, '$2$1')
    try {
      const root = parseDocument(text, { resolveUndefinedEntity: entityResolver(kit, text) }).root!
      return { [root.name]: dataOf(root, options.arrays ?? []) }
    } catch (thrown) {
      throw thrown instanceof XmlError ? new SyntaxError(`parseXml: ${thrown.message.trimEnd()}`) : thrown
    }
  }
  return { globals: { parseXml } }
}
