// What a run began on. The journal keeps it beside the record, so it is part of the stored format.
import { isSameRegion, hostRegion, type Region, regionOf } from '../base/region.js'
import type { TransportTraits } from '../base/traits.js'
import type { Catalog } from '../core/catalog.js'
import type { PolicyTerms } from '../run/policy.js'
import type { Caller, CodeInput } from '../run/caller.js'
import type { Decision } from '../run/decision.js'
import type { Run } from '../run/run.js'

export interface Terms extends Region, PolicyTerms, Pick<CodeInput, 'code' | 'skip' | 'repeat'> {
  seed: string
  /** The run can be replayed on an engine of this kind. */
  engine?: string
  builtins: readonly string[]
  /** The ids of the tools that the program names. This and what follows are new in version 2. */
  tools?: readonly string[]
  program?: Caller['program']
  ledgerKey?: string
  /** With `approval: 'plan'`: the decisions on the attempt before, by its calls' numbers. */
  plan?: [id: number, decision: Decision][]
  /** How many writes the run's earlier attempts have started. */
  writesBefore?: number
  earlierRuns?: readonly string[]
}

/** A program without these cannot tell where it runs. */
const REGIONAL_WORD = /Date|Intl|Temporal|[lL]ocale|runProgram/

export function toolsNamedIn(code: string, { tools }: Catalog): string[] {
  const words = new Set(code.match(/[\p{ID_Continue}$]+/gu))
  return tools.filter(({ name, builtin }) => !builtin && words.has(name)).map(({ id }) => id)
}

function problemWithRegion(terms: Terms, traits: TransportTraits | undefined): string | undefined {
  const [began, here] = [regionOf(terms), hostRegion()]
  if (traits?.takesRegion || isSameRegion(began, here) || !REGIONAL_WORD.test(terms.code)) return undefined
  const name = ({ timeZone, locale }: Region): string => `the time zone ${timeZone} and the locale ${locale}`
  return `it began in ${name(began)}, and this host's engine has ${name(here)}`
}

/** Why this host cannot go on with a run that began on these terms. With `isExact`, by replaying it. */
export function resumeProblem(terms: Terms, { plan }: Run, isExact: boolean): string | undefined {
  const ids = new Set(plan.catalog.tools.map(({ id }) => id))
  const missing = terms.tools?.filter((id) => !ids.has(id)) ?? []
  if (missing.length > 0) return `its program uses ${missing.join(', ')}, which this code mode does not have`
  if (terms.hasPolicy && !plan.screening?.policy)
    return 'it began under a policy, and this code mode has none'
  if (!isExact) return undefined
  if (terms.engine !== plan.traits?.engine)
    return `it began on the engine ${terms.engine}, and this host has ${plan.traits?.engine}`
  return problemWithRegion(terms, plan.traits)
}
