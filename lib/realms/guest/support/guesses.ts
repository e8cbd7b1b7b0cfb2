// No stand-in can be false, or equal to a literal. So for the fields that programs test, a preview takes the value
// that a write gives when all is well, and finds it in the output schema or in the program's own comparisons.
import { kindsOf, listOf, type SchemaObject } from '../../../base/schema-document.js'

export const NO_GUESS = Symbol('no guess')

const GOOD_VALUE =
  /^(?:ok|success(?:ful)?|succeeded|complete[d]?|done|finished|ready|created|sent|paid|approved|accepted|confirmed|active|20[0-4])$/i
const GOOD_FLAG = /^(?:is_?)?(?:ok|success(?:ful)?|succeeded|done|valid)$/i
const TROUBLE =
  /^(?:is_?|has_?)?(?:err|errors?|error_?(?:code|message)|fail(?:ed|ures?)|warnings?|declined|rejected|duplicate)$/i
const QUANTITY = /amount|total|price|count|quantity|qty|balance|fee|cost|sum|cents|size|credits/i

export interface Guesses {
  /** `NO_GUESS` for a field that is better left a stand-in. */
  valueOf(key: string, schema: SchemaObject | undefined): unknown
  isQuantity(key: string): boolean
  isCalled(key: string): boolean
  isTested(key: string): boolean
}

export function createGuesses(source: string): Guesses {
  const found = new Map<string, RegExpExecArray[]>()
  /** Each place where the source has `key` between these two patterns. */
  function uses(before: string, key: string, after: string): RegExpExecArray[] {
    const pattern = `${before}(?<![\\w$])${key.replace(/\W/g, '\\$&')}(?![\\w$])\\s*${after}`
    if (!found.has(pattern)) found.set(pattern, [...source.matchAll(new RegExp(pattern, 'g'))])
    return found.get(pattern)!
  }

  function comparedValues(key: string): unknown[] {
    const compared = uses('', key, String.raw`[!=]==?\s*(?:["'\x60]([\w-]+)["'\x60]|(\d+))`)
    const values = compared.map(([, text, digits]) => text ?? Number(digits))
    if (uses(String.raw`switch\s*\([\w$.?]*`, key, String.raw`\)`).length === 0) return values
    return [...values, ...Array.from(source.matchAll(/case\s*["'`]([\w-]+)/g), ([, text]) => text)]
  }

  const isTested = (key: string): boolean =>
    uses('', key, String.raw`(?:[!=]=|&&|\?(?![.?]))`).length > 0 ||
    uses(String.raw`(?:(?:if|while|switch)\s*\(\s*|&&\s*)!?[\w$.?]*`, key, String.raw`(?:\)|\|\|)`).length > 0

  return {
    valueOf(key, schema) {
      const kinds = schema ? kindsOf(schema) : []
      if (schema && 'const' in schema) return schema.const
      if (TROUBLE.test(key)) {
        if (kinds.includes('array') || uses('', key, String.raw`\.length`).length > 0) return []
        return kinds.includes('boolean') ? false : undefined
      }
      if (GOOD_FLAG.test(key) && (!schema || kinds.includes('boolean')) && isTested(key)) return true
      const compared = comparedValues(key)
      const candidates = compared.length > 0 ? [...compared, ...listOf(schema?.enum)] : []
      return candidates.find((value) => GOOD_VALUE.test(`${value as string}`)) ?? NO_GUESS
    },
    isQuantity: (key) => QUANTITY.test(key.replace(/account/i, '')),
    isCalled: (key) => uses(String.raw`\.`, key, String.raw`(?:\?\.)?\(`).length > 0,
    isTested,
  }
}
