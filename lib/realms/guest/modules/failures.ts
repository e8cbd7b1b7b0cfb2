// Turns what was thrown into a failure that says where it happened and how to repair it.
import { FrameType } from '../../../core/frames.js'
import { errorFields } from '../../../values/error-fields.js'
import { isError } from '../../../values/kinds.js'
import type { CallSite } from '../call-site.js'
import type { GuestFailure } from '../contract.js'
import type { Kit } from '../kit.js'
import type { Failures } from '../module-types.js'
import { advise, describeMisuse } from '../support/advice.js'
import { cut, inspect } from '../support/inspect.js'
import {
  frameOfLiteralThrow,
  framesOf,
  type Position,
  positionIn,
  stackOf,
  toSourcePosition,
  withoutConstructors,
} from '../support/positions.js'

/** Short enough that a hint after it survives the core's own bound. */
const MAX_MESSAGE_LENGTH = 3000
const MAX_NAME_LENGTH = 100
const MAX_CAUSES = 5

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null

function describe(thrown: unknown): { name: string; message: string } {
  if (typeof thrown === 'string' && thrown !== '') return { name: 'Error', message: thrown }
  if (!isObject(thrown))
    return { name: 'Error', message: `The program threw ${inspect(thrown, MAX_MESSAGE_LENGTH)}` }
  const { name, message, ...fields } = errorFields(thrown)
  const hasFields = Object.keys(fields).length > 0
  const details = hasFields ? inspect(fields, MAX_MESSAGE_LENGTH) : ''
  if (isError(thrown)) return { name, message: message || details }
  if (message === '') return { name, message: inspect(thrown, MAX_MESSAGE_LENGTH) }
  return { name, message: hasFields ? `${message} ${details}` : message }
}

/** The outcome's error has its own use for these, or its message quotes them. */
const NOT_FIELDS = ['name', 'message', 'line', 'column', 'snippet', 'cause', 'errors', 'tool']
const MAX_FIELDS_LENGTH = 100_000

/** An error's plain fields, such as `status`, as JSON. The smallest come first, since the gate cuts the end off. */
function fieldsOf(thrown: unknown): string | undefined {
  if (!isError(thrown)) return undefined
  const members = Object.entries(errorFields(thrown))
    .filter(([key, value]) => value !== undefined && !NOT_FIELDS.includes(key))
    .map(([key, value]) => {
      const short = typeof value === 'string' ? cut(value, MAX_MESSAGE_LENGTH) : value
      return `${JSON.stringify(key)}:${JSON.stringify(short, (_, inner: unknown) => (typeof inner === 'bigint' ? `${inner}` : inner))}`
    })
    .sort((a, b) => a.length - b.length)
  let length = 0
  return `{${members.filter((member) => (length += member.length) < MAX_FIELDS_LENGTH).join()}}`
}

/** The errors behind this one: those of an AggregateError, or the chain of `cause`. */
function causesOf(thrown: unknown): unknown[] {
  if (!isError(thrown)) return []
  const { errors } = thrown as AggregateError
  if (thrown.name === 'AggregateError' && Array.isArray(errors)) return errors.slice(0, MAX_CAUSES)
  const causes: unknown[] = []
  for (
    let { cause } = thrown;
    cause !== undefined && causes.length < MAX_CAUSES;
    cause = (cause as Error).cause
  ) {
    if (cause === thrown || causes.includes(cause)) break
    causes.push(cause)
    if (!isError(cause)) break
  }
  return causes
}

function withCauses(message: string, causes: unknown[]): string {
  const texts = causes
    .map((cause) =>
      isError(cause) ? describe(cause) : { name: '', message: inspect(cause, MAX_MESSAGE_LENGTH) },
    )
    .filter((cause) => !message.includes(cause.message))
    .map((cause) => (cause.name === '' ? cause.message : `${cause.name}: ${cause.message}`))
  return texts.length === 0 ? message : `${message} (caused by ${texts.join('; ')})`
}

function withHint(message: string, hint: string): string {
  return `${message}${'.?!'.includes(message.slice(-1)) ? '' : '.'} ${hint}`
}

function define(error: Error, key: string, value: unknown, enumerable: boolean): void {
  const descriptor = { __proto__: null, value, enumerable, writable: true, configurable: true }
  Object.defineProperty(error, key, descriptor)
}

export default function failures(kit: Kit): Failures {
  const { port } = kit
  const isQuickJs = kit.options.engine === 'quickjs'
  const sites = new WeakMap<object, CallSite>()
  const toolErrors = new WeakMap<object, true>()

  function positionOf(thrown: unknown): Position | undefined {
    if (!isObject(thrown)) return undefined
    const site = sites.get(thrown)
    let stack = toolErrors.has(thrown) ? '' : stackOf(thrown)
    if (isQuickJs) stack = withoutConstructors(stack, thrown)
    const own = positionIn(stack, errorFields(thrown).message, kit.facts.shifts)
    return own ?? (site && positionIn(framesOf(site, kit.source), '', kit.facts.shifts))
  }

  const misuseHint = (): string | undefined =>
    kit.misuse && describeMisuse(kit.misuse, positionOf(kit.misuse.site)?.line)

  function explain(thrown: unknown, failure: GuestFailure, misuse: string | undefined): void {
    const causes = causesOf(thrown)
    // The last line holds only the wrapper's end and its helpers.
    if (kit.source !== '' && (failure.line ?? 0) >= kit.source.split('\n').length)
      failure.line = failure.column = undefined
    failure.message = cut(withCauses(failure.message, causes), MAX_MESSAGE_LENGTH)
    if (failure.line === undefined) {
      const frame = frameOfLiteralThrow(thrown, kit.source)
      Object.assign(failure, positionOf(causes[0]) ?? positionIn(frame, '', kit.facts.shifts))
    }
    const isFromTool = isObject(thrown) && toolErrors.has(thrown)
    if (misuse !== undefined) {
      if (failure.name === (isFromTool ? 'ValidationError' : 'TypeError'))
        failure.message = withHint(failure.message, misuse)
      else kit.warn(misuse)
    }
    if (isFromTool) return
    const { hint, wanted } = advise(failure, kit.source, kit.options)
    if (hint !== undefined) failure.message = withHint(failure.message, hint)
    failure.wanted = wanted
  }

  function report(thrown: unknown, position?: Position): void {
    const misuse = misuseHint()
    const { name, message } = describe(thrown)
    const failure = {
      __proto__: null,
      name: cut(name, MAX_NAME_LENGTH),
      message: cut(message, MAX_MESSAGE_LENGTH),
      ...(position ?? positionOf(thrown)),
    }
    try {
      explain(thrown, failure, misuse)
      Object.assign(failure, { fields: fieldsOf(thrown) })
    } catch {
      // The program broke a builtin that hints rely on. The failure stands without them.
    }
    // Half of a character would reach the host as three broken bytes.
    failure.message = failure.message.replace(/\p{Surrogate}/gu, '\ufffd')
    port.send(FrameType.GUEST_ERROR, 0, 0, JSON.stringify(failure))
  }

  return {
    report,
    reportUnhandled(reason) {
      kit.warn(
        'The error came from a promise that was never awaited. Await every call, inside try/catch if it may fail.',
      )
      report(reason)
    },
    reportAt: (error, line, column) => report(error, toSourcePosition(line, column, kit.facts.shifts)),
    warnOfMisuse() {
      const hint = misuseHint()
      if (hint !== undefined) kit.warn(hint)
    },
    toolError(json, site) {
      const { name, message, ...fields } = JSON.parse(json) as Error
      const error = new Error(message)
      define(error, 'name', name, false)
      define(error, 'stack', `${name}: ${message}${framesOf(site, kit.source)}`, false)
      // A program that reports `JSON.stringify(error)` would otherwise report `{}`.
      define(error, 'toJSON', () => errorFields(error), false)
      const keys = Object.keys(fields)
      for (let index = 0; index < keys.length; index++) {
        const key = keys[index] as keyof typeof fields
        define(error, key, fields[key], true)
      }
      sites.set(error, site)
      toolErrors.set(error, true)
      return error
    },
    isFromTool: (thrown) => toolErrors.has(thrown),
    lineOf: (error) => positionOf(error)?.line,
    blame(thrown, site) {
      if (isObject(thrown)) sites.set(thrown, site)
      return thrown
    },
  }
}
