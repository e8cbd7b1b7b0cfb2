// `parseYaml`.
import { CORE_SCHEMA, defineScalarTag, intCoreTag, loadAll, mergeTag, YAMLException } from 'js-yaml'
import type { GlobalsModule, Kit } from '../kit.js'
import { checkExpansion, checkOptions, textIn } from '../support/input.js'

interface YamlOptions {
  /** True gives a list of the documents. */
  all?: boolean
  encoding?: string
}

/** A number would lose the last digits of a long id, and the first of `007`. */
const exactIntegerTag = defineScalarTag<number | string>(intCoreTag.tagName, {
  ...intCoreTag,
  resolve(source, ...others) {
    const value = intCoreTag.resolve(source, ...others)
    return typeof value === 'number' && (!Number.isSafeInteger(value) || /^0\d/.test(source)) ? source : value
  },
})

/** Dates stay text, and `<<` merges. */
const SCHEMA = CORE_SCHEMA.withTags(mergeTag, exactIntegerTag)

/** About its length as JSON. Aliases share their value, so a short text can stand for more than any memory holds. */
function sizeOf(value: unknown, known: Map<object, number>): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length + 3 : 2
  let size = known.get(value)
  if (size === undefined) {
    known.set(value, Infinity) // It is met again before its end only if it contains itself.
    size = Object.values(value).reduce((sum: number, member) => sum + sizeOf(member, known), 2)
    known.set(value, size)
  }
  return size
}

export default function yaml(kit: Kit): GlobalsModule {
  function parseYaml(input: unknown, options: YamlOptions = {}): unknown {
    checkOptions('parseYaml', options, { all: 'boolean', encoding: 'string' })
    const text = textIn(kit, 'parseYaml', input, options.encoding)
    let documents: unknown[]
    try {
      documents = loadAll(text, { schema: SCHEMA }).filter((document) => document !== null)
    } catch (thrown) {
      throw thrown instanceof YAMLException ? new SyntaxError(`parseYaml: ${thrown.message}`) : thrown
    }
    if (text.includes('*')) checkExpansion(kit, 'parseYaml: an alias', sizeOf(documents, new Map()))
    if (options.all) return documents
    if (documents.length > 1)
      throw new SyntaxError(
        `parseYaml: the text has ${documents.length} documents. { all: true } gives them as a list`,
      )
    return documents[0] ?? null
  }
  return { globals: { parseYaml } }
}
