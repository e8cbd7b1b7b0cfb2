// The core's verdict on one value outside any run, for a tool that is called directly.
import type { JsonSchema } from '../base/json-schema.js'
import { defaultLimits } from '../base/limits.js'
import { Catalog } from '../core/catalog.js'
import type { Core } from '../core/core.js'
import { FrameType } from '../core/frames.js'
import { matchPattern } from '../core/patterns.js'
import { settingsFor } from '../core/settings.js'
import { serialize } from '../values/serialize.js'
import { MAX_DEPTH } from '../values/walk.js'

const UNLIMITED = 2 ** 31 - 1

let loadCore: () => Core

/** Each entry that exports `createTool` says, as it loads, where its core comes from. */
export function checkWithCore(load: () => Core): void {
  loadCore ??= load
}

/** The function gives what is wrong with a value, or undefined. The schema is compiled on first use. */
export function coreCheck(toolId: string, schema: JsonSchema): (value: unknown) => string | undefined {
  let catalog: Catalog | undefined
  return (value) => {
    catalog ??= new Catalog([{ id: toolId, name: 'check', input: schema }])
    const core = loadCore()
    const limits = { ...defaultLimits(UNLIMITED), maxArgumentBytes: UNLIMITED, maxDepth: MAX_DEPTH }
    const settings = settingsFor(limits, { timeout: UNLIMITED, memoryBytes: UNLIMITED })
    const call = `check\n${serialize(value) ?? 'null'}`
    let problem: string | undefined
    function onFrame(type: number, _id: number, _detail: number, text: string): void {
      if (type === FrameType.GATE_COMPLAINT) problem = text.replace(`${toolId}: `, '')
      else if (type === FrameType.GATE_FAILURE) problem ??= (JSON.parse(text) as Error).message
    }
    const gate = core.openGate(catalog.compiledBy(core), settings, onFrame, matchPattern)
    try {
      gate.feed(FrameType.GUEST_CALL, 1, 0, call)
    } finally {
      gate.free()
    }
    return problem
  }
}
