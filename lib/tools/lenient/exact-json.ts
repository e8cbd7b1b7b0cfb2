// JSON text in which a 64-bit integer keeps its digits. A rounded id names another record.
import { newId } from '../../base/ids.js'

/** Escapes and quotes are matched too, to tell what is inside a string. */
const TOKEN = /\\.|"|-?(?:\d[\d.eE+-]*|Infinity)|NaN/g

/** Replaces the numbers outside strings, and Python's `NaN` and `Infinity`. */
function replaceNumbers(json: string, replace: (token: string) => string): string {
  let isInString = false
  return json.replace(TOKEN, (token) => {
    if (token === '"') isInString = !isInString
    return isInString || token === '"' || token[0] === '\\' ? token : replace(token)
  })
}

/** The decimal text of an integer that a number cannot hold. */
export function isLongInteger(text: string): boolean {
  return /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text))
}

/** As `JSON.parse`, but an integer past 2^53 becomes a decimal string, as a BigInt does. */
export function parseExactJson(json: string): unknown {
  // First as it is, since quoting would make a key of a bare number.
  const data: unknown = JSON.parse(json)
  if (!/\d{16}/.test(json)) return data
  return JSON.parse(replaceNumbers(json, (token) => (isLongInteger(token) ? `"${token}"` : token)))
}

/** Python writes `NaN` and `Infinity`, which JSON lacks. They become null, as in `JSON.stringify`. */
export function withoutNonFinite(json: string): string {
  return replaceNumbers(json, (token) => (/\d/.test(token) ? token : 'null'))
}

let mark: string | undefined

/** Stands for an integer in data that someone else turns into JSON. No program can guess the mark. */
export function markedInteger(digits: string | bigint): string {
  return `${(mark ??= `${newId()}:`)}${digits}`
}

/** Turns each `markedInteger` in JSON text into a number. Node 20 has no `JSON.rawJSON`. */
export function unmarkIntegers(json: string): string {
  return mark && json.includes(mark) ? json.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1') : json
}

/** As `JSON.stringify`, but a BigInt is written as a number. */
export function stringifyExactJson(value: unknown): string {
  const json = JSON.stringify(value, (_key, member: unknown) =>
    typeof member === 'bigint' ? markedInteger(member) : member,
  )
  return json && unmarkIntegers(json)
}
