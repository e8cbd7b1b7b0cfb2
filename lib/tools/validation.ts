// Runs a tool's own validators, and words their complaints as the core does.
import { type Fields, isThenable, messageOf, namedError } from '../base/objects.js'
import { describeValue } from '../base/options.js'
import { serialize } from '../values/serialize.js'
import { CallRefusal } from './endings.js'
import type { CallScope } from './host-tool.js'
import { dataOfReply } from './reply-rule.js'
import { isFarPast, tooLarge } from './reply-size.js'
import type { ReadSchema, Validator } from './schemas/read-schema.js'
import type { SchemaIssue, SchemaVerdict } from './schemas/standard-schema.js'

const MAX_ISSUES = 5
const MAX_ISSUE_LENGTH = 300

function describeIssue(issue: SchemaIssue, value: unknown): string {
  const keys = Array.from(issue.path ?? [], (step) => (typeof step === 'object' ? step.key : step))
  const path = keys.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('')
  const got = keys.reduce((place, key) => (place as Fields | undefined)?.[key], value)
  // arktype's message repeats the path.
  const { problem = issue.message } = issue as { problem?: string }
  const complaint = `${path && `${path} `}${problem}`.slice(0, MAX_ISSUE_LENGTH)
  return `${complaint}, got ${got === undefined ? 'nothing' : describeValue(got)}`
}

function describeIssues(issues: readonly SchemaIssue[], value: unknown): string {
  const shown = Array.from(issues.slice(0, MAX_ISSUES), (issue) => describeIssue(issue, value))
  if (issues.length > MAX_ISSUES) shown.push(`and ${issues.length - MAX_ISSUES} more`)
  return shown.join('; ')
}

/** Gives the validated value, or a promise of it if the validator is asynchronous. */
function checker(validate: Validator, refuse: (problem: string) => Error) {
  function accept(verdict: SchemaVerdict, value: unknown): unknown {
    if (verdict.issues) throw refuse(describeIssues(verdict.issues, value))
    return verdict.value
  }
  function crashed(thrown: unknown): never {
    throw refuse(messageOf(thrown))
  }
  return (value: unknown, original = value): unknown => {
    let verdict
    try {
      verdict = validate(value)
    } catch (thrown) {
      return crashed(thrown)
    }
    if (!isThenable(verdict)) return accept(verdict, original)
    return verdict.then((settled) => accept(settled, original), crashed)
  }
}

export type ValueCheck = (value: unknown) => unknown

export function invalidArguments(toolId: string, problem: string): Error {
  return new CallRefusal('invalid', `${toolId}: ${problem}`)
}

export function invalidReply(toolId: string, problem: string): Error {
  return namedError(
    'ValidationError',
    `${toolId}: the tool ran, but its reply breaks its output schema: ${problem}`,
  )
}

export function inputCheck(toolId: string, schema: ReadSchema | undefined): ValueCheck | undefined {
  if (!schema?.validate) return undefined
  const { reviver } = schema
  const check = checker(schema.validate, (problem) => invalidArguments(toolId, problem))
  return reviver ? (args) => check(reviver.revive(args), args) : check
}

/** A reply that fails as it is gets a second try as the program would see it, where a Date is a string and JSON text is parsed. */
export function outputCheck(toolId: string, schema: ReadSchema | undefined) {
  if (!schema?.validate) return undefined
  const check = checker(schema.validate, (problem) => invalidReply(toolId, problem))
  return (reply: unknown, scope?: CallScope): unknown => {
    function checkAsJson(refusal: unknown): unknown {
      let data: unknown
      try {
        const warn = (warning: string): void => scope?.warn(warning)
        const hooks = { subject: "a tool's reply", maxLength: scope?.maxReplyBytes, warn }
        data = dataOfReply(toolId, JSON.parse(serialize(reply, hooks) ?? 'null'), scope)
      } catch {
        throw refusal
      }
      return check(
        schema?.reviver ? schema.reviver.revive(data) : data,
        typeof reply === 'string' ? data : reply,
      )
    }
    if (scope && isFarPast(reply, scope.maxReplyBytes))
      throw tooLarge(`${toolId}: the tool ran, but its reply`, scope.maxReplyBytes)
    try {
      const checked = check(reply)
      return isThenable(checked) ? checked.then(undefined, checkAsJson) : checked
    } catch (refusal) {
      return checkAsJson(refusal)
    }
  }
}

export function contextCheck(toolId: string, schema: ReadSchema | undefined): ValueCheck | undefined {
  const refuse = (problem: string): Error =>
    new CallRefusal(
      'invalid',
      `${toolId} did not run: the host's context breaks its contextSchema: ${problem}`,
    )
  return schema?.validate && checker(schema.validate, refuse)
}
