// Defaults, as in `order.amount ?? 0`. One may stand in for a field that some records lack, or hide a guess.
import { type Data, type Fallback, FALLBACKS, isOwn, literalOf, termsOf, type Value } from './reads-values.js'

function fallbackOf(value: Value): Fallback | undefined {
  const literal = literalOf(value)
  if (typeof literal?.value === 'number') return 'amount'
  if (literal) return /^\d+$/.test(String(literal.value)) ? 'number' : 'value'
  const thing = value.length === 1 ? value[0]!.thing : undefined
  if (!thing || !isOwn(thing) || thing.fields.size + thing.rest.length + thing.spread.length > 0)
    return undefined
  return thing.kind === 'array' ? 'list' : 'value'
}

export function mark(data: Data, fallback: Fallback): void {
  if (!data.fallback || FALLBACKS.indexOf(fallback) > FALLBACKS.indexOf(data.fallback))
    data.fallback = fallback
}

/** `given` takes the place of `value` where that is missing. `strongest` caps what is made of it. */
export function noteDefault(value: Value, given: Value, strongest: Fallback = 'amount'): void {
  const found = fallbackOf(given)
  if (!found) return
  const places = value.flatMap(({ thing, casing }) => (thing.kind === 'data' && !casing ? [thing] : []))
  // `Number(row.fee) || 0` is also how a program guards against text that is no number.
  const isConverted = value.some(({ thing }) => thing.kind === 'unknown')
  const cap = Math.min(FALLBACKS.indexOf(strongest), FALLBACKS.indexOf(isConverted ? 'number' : 'amount'))
  const fallback = FALLBACKS[Math.min(FALLBACKS.indexOf(found), cap)]!
  for (const place of places) {
    const isLength = place.step === 'length' && found === 'amount' && strongest !== 'value'
    for (let data: Data | undefined = place; data; data = data.isOptional ? data.parent : undefined) {
      mark(data, isLength && data !== place ? 'list' : fallback)
      for (const other of places) if (other !== place) data.alternatives.add(other)
    }
  }
}

/** In `price - (discount ?? 0)` the default adjusts a real amount, as that of an optional field does. */
export function noteSum(first: Value, second: Value): void {
  const terms = [...termsOf(first), ...termsOf(second)]
  if (terms.every(({ fallback }) => fallback)) return
  for (const term of terms)
    for (let data: Data | undefined = term; data; data = data.isOptional ? data.parent : undefined)
      data.isAdjustment = true
}
