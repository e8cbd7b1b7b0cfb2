// `JSON.stringify` and `toCsv` leave no trace of a NaN in their text. This remembers such texts, so that a write which
// carries one is refused as the NaN itself would be.
import type { Kit } from '../kit.js'
import type { LostText } from '../module-types.js'

const MAX_TEXTS = 8
/** The start of a longer text stands for all of it. */
const MAX_LENGTH = 2 ** 16

/** The first number or date that JSON cannot hold, and the path to it. `value` has no cycle. */
function findLost(value: unknown): [what: string, path: string] | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : [`${value}`, '']
  if (typeof value !== 'object' || value === null) return undefined
  if ('toJSON' in value)
    return Object.prototype.toString.call(value) === '[object Date]' && Number.isNaN(+value)
      ? ['an Invalid Date', '']
      : undefined
  const isList = Array.isArray(value)
  for (const key of isList ? value.keys() : Object.keys(value)) {
    const lost = findLost((value as Record<string, unknown>)[key])
    if (lost) return [lost[0], (isList ? `[${key}]` : `.${key}`) + lost[1]]
  }
  return undefined
}

export default function lostText(kit: Kit): LostText {
  const texts: { quoted: string; lost: string }[] = []
  const memory: LostText = {
    note(text, lost) {
      const quoted = JSON.stringify(text.slice(0, MAX_LENGTH).replace(/[\ud800-\udbff]$/, '')).slice(1, -1)
      if (texts.push({ quoted, lost }) > MAX_TEXTS) texts.shift()
    },
    findIn: (json) => texts.find(({ quoted }) => json.includes(quoted))?.lost,
  }
  if (kit.facts.stringifies) {
    const { stringify } = globalThis.JSON
    globalThis.JSON.stringify = (value: unknown, replacer?: never, space?: never): string => {
      const text = stringify(value, replacer, space)
      // With a replacer, the program has decided what becomes of each value.
      const lost =
        typeof value === 'object' && !replacer && text?.includes('null') ? findLost(value) : undefined
      if (lost?.[1])
        memory.note(text, `${lost[0]} at ${lost[1].replace(/^\./, '')} in text from JSON.stringify`)
      return text
    }
  }
  return (kit.lostText = memory)
}
