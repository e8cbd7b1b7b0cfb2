// Sends values to the core as a guest's calls, with no program in between.
import { Catalog } from '../../../dist/core/catalog.js'
import { FrameType } from '../../../dist/core/frames.js'
import { loadCore } from '../../../dist/core/load.js'
import { matchPattern } from '../../../dist/core/patterns.js'
import { settingsFor } from '../../../dist/core/settings.js'
import { defaultLimits } from '../../../dist/base/limits.js'

export const DRAFT_4 = 'http://json-schema.org/draft-04/schema#'
export const DRAFT_7 = 'http://json-schema.org/draft-07/schema#'
export const DRAFT_2019 = 'https://json-schema.org/draft/2019-09/schema'

const settings = settingsFor(
  { ...defaultLimits(60_000), maxDepth: 1000 },
  { timeout: 60_000, memoryBytes: 2 ** 30 },
)

/** Throws as set-up does. The function that it returns takes JSON text and gives the refusal, or undefined. */
export function compileForText(schema, core = loadCore()) {
  const catalog = new Catalog([{ id: 'tool', name: 'tool', input: schema }]).compiledBy(core)
  return (json) => {
    const frames = []
    const gate = core.openGate(
      catalog,
      settings,
      (type, id, detail, text) => frames.push({ type, text }),
      matchPattern,
    )
    gate.feed(FrameType.GUEST_CALL, 1, 0, `tool\n${json}`)
    gate.free()
    const [{ type, text }] = frames
    if (type === FrameType.GATE_CALL) return undefined
    if (type === FrameType.GATE_COMPLAINT) return text.replace(/^tool: /, '')
    throw new Error(`The gate ended: ${text}`)
  }
}

/** The same, for values. */
export function compile(schema, core) {
  const check = compileForText(schema, core)
  return (value) => check(JSON.stringify(value))
}

/** Lists the values that get the wrong verdict. */
export function wrongVerdicts(schema, { valid = [], invalid = [] }) {
  const check = compile(schema)
  return [
    ...valid.filter((value) => check(value) !== undefined),
    ...invalid.filter((value) => check(value) === undefined),
  ]
}

export const closed = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
})

/** `innermost`, wrapped `depth` times. */
export function nest(depth, innermost, wrap) {
  let value = innermost
  for (let level = 0; level < depth; level++) value = wrap(value, level)
  return value
}
