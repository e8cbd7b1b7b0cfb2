// What became of a write whose tool did not simply return. Every source of tools is judged here, so a source only has
// to throw an error that tells what it saw: a `status`, a `code`, a `cause`, or `unknownOutcome` if it knows better.
import { type Fields, isObject } from '../base/objects.js'

/**
 * - `failed`: nothing was done.
 * - `refused`: nothing was done, and a server said so. It may remember that answer under the call's idempotency key.
 * - `unknown`: it may have taken effect.
 */
export type WriteFailure = 'failed' | 'refused' | 'unknown'

const MAX_CAUSES = 16
const MAX_JUDGED_LENGTH = 2000
/** A longer text that starts with "Error:" is more likely data, such as a log. */
const MAX_ERROR_STRING_LENGTH = 500

const NO_CONNECTION_CODE =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT|ERR_INVALID_URL)$|CERT|^UNABLE_TO_VERIFY/
const NO_CONNECTION_TEXT = /\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|connect E[A-Z]+|[Cc]onnection refused)\b/
const LOST_CODE =
  /^(ECONN(RESET|ABORTED)|EPIPE|E(SOCKET)?TIME(D)?OUT|UND_ERR_|HPE_|ERR_(NETWORK|CANCELED|STREAM|SOCKET|HTTP2)|ABORT_ERR|PROTOCOL_CONNECTION_LOST)/
const LOST_NAME = /Timeout|Abort|Cancel|Connection|Network|Socket|^FetchError$/
const LOST_TEXT = new RegExp(
  [
    'tim(e|ed|ing)[ _-]?out',
    'deadline[ _]exceeded',
    'socket (hang up|(was )?closed|disconnected|error)',
    'took too long|server has gone away|unexpected (EOF|end of)|(operation|request|context) (was )?cancell?ed',
    '(connection|stream)\\b.{0,20}\\b(reset|closed|lost|terminated|aborted|broke|broken|dropped|ended|interrupted|error)',
    '(lost|broken|dropped|closed|terminating) (the |its )?(connection|pipe)',
    'other side closed|premature close|disconnected|\\baborted\\b|^terminated$',
    '\\bno (response|reply|answer)|(response|reply) (was )?lost|did not (respond|answer)',
    'network (error|failure)|fetch failed|failed to fetch|\\bE(CONNRESET|PIPE|CONNABORTED)\\b',
    '(internal|server) error|bad gateway|service unavailable|\\b14 UNAVAILABLE',
  ].join('|'),
  'i',
)
/** A number alone may be an amount, so it needs a word that makes it a status. */
const STATUS_TEXT =
  /(?:(?:[-=]>|\b(?:http(?:\/[\d.]+)?|status(?:[ _]?code)?|code|error|responded(?: with)?|returned|answered|failed(?: with)?|got|api|server|upstream|(?:post|put|patch|delete) \S*\/\S*(?=\s)))[\s:=("'[]*|^\[?|\()([45]\d\d)\b(?![.,]?\d)/i
/** A gateway's statuses are seldom amounts, so they count unless a word makes them one. */
const GATEWAY_STATUS_TEXT =
  /(?<!\b(?:order|invoice|item|id|number|amount|of|than|row|line|ticket)\s|[\w#$€£.,/-])50[234]\b(?![.,]?\d)/i
/** A slip in the tool's own code, which is as likely to come after its request as before. */
const SLIP_NAME = /^(Type|Reference|Range|Syntax|URI|Eval|Assertion|\$?Zod|Vali)Error$/
const BAD_OUTPUT_TEXT = /output validation|structured content|output schema/i

const STATUS_KEYS = ['status', 'statusCode', 'status_code', 'httpStatus', 'http_status', 'httpStatusCode']
/** What an object may hold that is an error and no data. */
const ERROR_KEYS =
  /^(errors?|(error_?)?(message|code|description)|status(_?(code|text))?|reason|details?|hint)$/i

const textOf = (value: unknown): string =>
  typeof value === 'string' ? value.slice(0, MAX_JUDGED_LENGTH) : ''

/** Of the errors of several tries, one that may have got through. */
function worstOf(errors: unknown[]): unknown {
  const mayStand = (error: unknown): boolean =>
    isObject(error) && (ofFields(error) ?? ofWords(error)) === 'unknown'
  return errors.slice(0, MAX_CAUSES).find(mayStand) ?? errors[0]
}

/** The error and those that it wraps, from the outside in. */
export function causesOf(thrown: unknown): Fields[] {
  const causes: Fields[] = []
  for (let cause = thrown; cause && causes.length < MAX_CAUSES;) {
    const fields: Fields = isObject(cause) ? cause : { message: cause }
    causes.push(fields)
    cause =
      fields.cause ??
      fields.originalError ??
      fields.error ??
      (Array.isArray(fields.errors) ? worstOf(fields.errors) : undefined)
  }
  return causes
}

/** Where fetch's wrappers, axios, got, Boom and the AWS SDK keep it. */
function statusOf(error: Fields): number | undefined {
  return [error, error.response, error.output, error.$metadata]
    .flatMap((holder) => (isObject(holder) ? STATUS_KEYS.map((key) => holder[key]) : []))
    .concat(error.code)
    .map(Number)
    .find((each) => each >= 300 && each < 600)
}

function ofStatus(status: number): WriteFailure {
  // A 302 or 303 may be the answer to a write that was made.
  if (status >= 500 || status === 408 || status === 302 || status === 303) return 'unknown'
  return status >= 400 ? 'refused' : 'failed'
}

const isUnconnected = ({ syscall, code }: Fields): boolean =>
  syscall === 'connect' || NO_CONNECTION_CODE.test(textOf(code))

/** No connection was made, so nothing was sent. */
export const isUnreachable = (thrown: unknown): boolean => causesOf(thrown).some(isUnconnected)

function ofFields(error: Fields): WriteFailure | undefined {
  const status = statusOf(error)
  if (status !== undefined) return ofStatus(status)
  const code = textOf(error.code) || textOf(error.errno)
  if (error.syscall === 'read' || error.syscall === 'write') return 'unknown'
  if (isUnconnected(error)) return 'failed'
  return LOST_CODE.test(code) ? 'unknown' : undefined
}

function ofWords(error: Fields): WriteFailure | undefined {
  const text = `${textOf(error.message)}\n${textOf(error.code)}\n${textOf(error.reason)}`.trim()
  const name = textOf(error.name)
  if (SLIP_NAME.test(name) || BAD_OUTPUT_TEXT.test(text)) return 'unknown'
  if (NO_CONNECTION_TEXT.test(text)) return 'failed'
  const isLost =
    [name, error.constructor?.name, error.type].some((each) => LOST_NAME.test(textOf(each))) ||
    LOST_TEXT.test(text)
  if (isLost) return 'unknown'
  const status = STATUS_TEXT.exec(text)?.[1]
  if (status !== undefined) return ofStatus(Number(status))
  return GATEWAY_STATUS_TEXT.test(text) ? 'unknown' : undefined
}

/** The tool's own word counts first, then fields, then words. Of fields, the innermost error knows best. */
export function writeFailureOf(thrown: unknown): WriteFailure {
  try {
    const causes = causesOf(thrown)
    const byWords = causes.map(ofWords)
    const judged =
      causes.map(ofFields).findLast(Boolean) ??
      (byWords.includes('unknown') ? 'unknown' : byWords.find(Boolean)) ??
      'failed'
    const said = causes.find(({ unknownOutcome }) => typeof unknownOutcome === 'boolean')?.unknownOutcome
    if (said === undefined) return judged
    return said ? 'unknown' : judged === 'unknown' ? 'failed' : judged
  } catch {
    return 'unknown' // A getter threw.
  }
}

/** Tools for models often return their error as text. A program gets it thrown. */
export function isErrorString(reply: unknown): reply is string {
  return typeof reply === 'string' && reply.length <= MAX_ERROR_STRING_LENGTH && reply.startsWith('Error:')
}

/** Of an HTTP client that does not throw. */
const isResponse = (reply: Fields): boolean =>
  typeof (reply.status ?? reply.statusCode) === 'number' && 'headers' in reply

function isRefusal(reply: Fields): boolean {
  const { ok, success, isError, status = reply.statusCode, errors } = reply
  // GraphQL's refusal. A list of errors alone may be those of a batch whose other items were made.
  const error: unknown = reply.error ?? (reply.data === null && Array.isArray(errors) ? errors[0] : undefined)
  if (ok === true || success === true) return false
  if (ok === false || success === false || isError === true || reply instanceof Error) return true
  if (isResponse(reply)) return (status as number) >= 400
  if (!error && status !== 'error') return false
  const keys = Object.keys(reply).filter((key) => reply[key] !== null && reply[key] !== undefined)
  return keys.every((key) => ERROR_KEYS.test(key)) && (Boolean(error) || keys.length > 1)
}

/** Undefined unless the reply says that the write was not made, as `{ ok: false }` does. */
export function writeFailureInReply(given: unknown): WriteFailure | undefined {
  if (typeof given === 'string' && given.length <= MAX_ERROR_STRING_LENGTH && /^\s*error:/i.test(given))
    return writeFailureOf(given)
  // A response that is a success may still carry a refusal.
  const reply = isObject(given) && isResponse(given) && !isRefusal(given) ? (given.body ?? given.data) : given
  if (!isObject(reply) || !isRefusal(reply)) return undefined
  // The outcome of a nested program, some of whose writes stand.
  return Array.isArray(reply.writes) ? 'unknown' : writeFailureOf(reply)
}
