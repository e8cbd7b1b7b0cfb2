// Gives each tool's schema the definitions that it refers to. In some APIs everything refers to everything: Stripe's
// replies would come to 175 MB. So a schema gets the nearest definitions that fit, and the rest stand as `unknown`.
import type { Fields } from '../../base/objects.js'
import { MIB } from '../../base/limits.js'
import type { Converted, Definition } from './schemas.js'

/** In characters of JSON. The limit for one schema is halved until all of them fit. */
const MAX_FOR_ALL = 12 * MIB
const MAX_FOR_ONE = MIB / 4
const MIN_FOR_ONE = 1024

interface Choice {
  kept: Definition[]
  cut: Definition[]
  size: number
}

/** What the schema itself refers to is always kept. */
function choose({ uses }: Converted, limit: number): Choice {
  const choice: Choice = { kept: [], cut: [], size: 0 }
  const reached = new Set(uses)
  for (const definition of reached) {
    const { size, uses: further } = definition.converted()
    if (choice.size + size > limit && !uses.has(definition)) {
      choice.cut.push(definition)
      continue
    }
    choice.kept.push(definition)
    choice.size += size
    for (const next of further) reached.add(next)
  }
  return choice
}

function chooseForAll(schemas: Converted[], limit: number): Choice[] {
  const choices: Choice[] = []
  let total = 0
  for (const schema of schemas) {
    const choice = choose(schema, limit)
    total += choice.size
    if (total > MAX_FOR_ALL && limit > MIN_FOR_ONE) return chooseForAll(schemas, limit / 2)
    choices.push(choice)
  }
  return choices
}

const CUT = { description: 'Not spelled out here.' }

/** Each of `schemas`, standing on its own. They share their parts. */
export function bundle(schemas: Converted[]): Fields[] {
  return chooseForAll(schemas, MAX_FOR_ONE).map(({ kept, cut }, index) => {
    const schema = schemas[index]!.schema as Fields
    if (kept.length === 0) return schema
    const $defs = Object.fromEntries<unknown>([
      ...kept.map((definition) => [definition.name, definition.converted().schema] as const),
      ...cut.map((definition) => [definition.name, CUT] as const),
    ])
    return { ...schema, $defs }
  })
}
