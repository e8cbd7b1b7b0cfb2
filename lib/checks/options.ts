// The options that choose the checks.
import { isObject } from '../base/objects.js'
import { checkOptionNames, wrongOption } from '../base/options.js'
import { Check } from '../core/settings.js'

export interface CodeModeChecks {
  /** What becomes of a key that a tool's input schema does not declare. Default `warn`, which refuses a respelling. */
  unknownArguments?: 'warn' | 'refuse' | 'allow'
  /** Refuses a write that has a `NaN`, or a stray `undefined` or `[object Object]` in its text. Default true. */
  text?: boolean
  /** Warns of a field that a tool's data does not have, or a value that it spells otherwise. Default true. */
  fields?: boolean
  /** Has TypeScript, an optional peer, check the program before it runs. Default false. */
  types?: boolean
}

export interface CheckSettings {
  /** `Check` flags, for the gate. */
  flags: number
  types: boolean
  poolsShapes: boolean
}

const ARGUMENT_FLAGS = new Map([
  ['warn', Check.ARGUMENTS],
  ['refuse', Check.ARGUMENTS_STRICTLY],
  ['allow', 0],
])

export function readChecks(owner: string, checks: unknown = {}, learnShapes: unknown = true): CheckSettings {
  if (!isObject(checks)) throw wrongOption(owner, 'checks', 'an object', checks)
  checkOptionNames(`${owner}: checks`, checks, ['unknownArguments', 'text', 'fields', 'types'])
  const { unknownArguments = 'warn', text = true, fields = true, types = false } = checks
  const argumentFlag = ARGUMENT_FLAGS.get(unknownArguments as string)
  if (argumentFlag === undefined)
    throw wrongOption(owner, 'checks.unknownArguments', '"warn", "refuse" or "allow"', unknownArguments)
  for (const [name, value] of Object.entries({ text, fields, types }))
    if (typeof value !== 'boolean') throw wrongOption(owner, `checks.${name}`, 'a boolean', value)
  if (typeof learnShapes !== 'boolean' && learnShapes !== 'shared')
    throw wrongOption(owner, 'learnShapes', 'a boolean or "shared"', learnShapes)
  return {
    flags:
      argumentFlag | (text ? Check.TEXT : 0) | (fields ? Check.FIELDS : 0) | (learnShapes ? Check.SHAPES : 0),
    types: types === true,
    poolsShapes: learnShapes === 'shared',
  }
}
