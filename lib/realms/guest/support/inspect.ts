// Any value as one line for a log: compact JSON by the rules for values, with a word in place of what JSON cannot say.
import { errorFields } from '../../../values/error-fields.js'
import {
  bytesOf,
  classNameOf,
  isBoxed,
  isError,
  isPlainObject,
  isTypedArray,
  tagOf,
} from '../../../values/kinds.js'
import { mapAsObject, toJsonOf } from '../../../values/rules.js'

const MAX_DEPTH = 64
/** Reading any part of a string that was built by joining makes the engine lay all of it out in memory. */
const MAX_READABLE_LENGTH = 2 ** 25

export const readable = (text: string): string =>
  text.length > MAX_READABLE_LENGTH ? `[a string of ${text.length} characters, too long to show]` : text

export const cut = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, Math.max(length, 0))}...` : text

class Printer {
  text = ''
  readonly #above = new Set<object>()
  readonly #maxLength: number

  constructor(maxLength: number) {
    this.#maxLength = maxLength
  }

  print(value: unknown): void {
    if (typeof value === 'string')
      this.text += JSON.stringify(cut(readable(value), this.#maxLength - this.text.length))
    else if (typeof value === 'bigint') this.text += `"${value}"`
    else if (typeof value === 'function') this.text += `[Function ${value.name || '(anonymous)'}]`
    else if (typeof value !== 'object' || value === null) this.text += String(value)
    else if (this.#above.has(value)) this.text += '[Circular]'
    else if (this.#above.size > MAX_DEPTH) this.text += '[...]'
    else {
      this.#above.add(value)
      this.#orThrown(() => this.#printObject(value))
      this.#above.delete(value)
    }
  }

  #orThrown(print: () => void): void {
    try {
      print()
    } catch (thrown) {
      this.text += `[Threw ${isError(thrown) ? errorFields(thrown).message : typeof thrown}]`
    }
  }

  #printObject(object: object): void {
    const tag = tagOf(object)
    const bytes = isTypedArray(object) ? object : bytesOf(object)
    if (bytes !== undefined) return this.#printItems(bytes)
    if (isError(object)) return this.#printFields(errorFields(object))
    if (tag === 'Date' && Number.isNaN(+object)) return void (this.text += 'Invalid Date')
    if (tag === 'Promise') return void (this.text += '[Promise: await it to get its value]')
    const answer: unknown = toJsonOf(object)?.call(object, '') ?? object
    if (answer !== object) return this.print(answer)
    if (Array.isArray(object) || tag === 'Set') return this.#printItems(object as Iterable<unknown>)
    if (tag === 'Map') {
      const fields = mapAsObject(object as Map<unknown, unknown>)
      return fields === undefined ? this.#printItems(object as Iterable<unknown>) : this.#printFields(fields)
    }
    if (tag === 'RegExp' || tag === 'URLSearchParams') return this.print(String(object))
    if (isBoxed(tag)) return this.print(object.valueOf())
    // Reading an iterator would use it up.
    if (isPlainObject(object) || Object.keys(object).length > 0) return this.#printFields(object)
    this.text += tag.endsWith('Iterator')
      ? `[${tag}: spread it to see its items]`
      : `[${classNameOf(object)}]`
  }

  #printEach<Item>(brackets: string, items: Iterable<Item>, printOne: (item: Item) => void): void {
    let separator = ''
    this.text += brackets[0]
    for (const item of items) {
      this.text += separator
      separator = ','
      if (this.text.length > this.#maxLength) {
        this.text += '...'
        break
      }
      printOne(item)
    }
    this.text += brackets[1]
  }

  #printItems(items: Iterable<unknown>): void {
    this.#printEach('[]', items, (item) => this.print(item ?? null))
  }

  #printFields(object: object): void {
    const isWritten = (key: string): boolean => {
      const field = Object.getOwnPropertyDescriptor(object, key)
      return field?.value !== undefined || field?.get !== undefined
    }
    this.#printEach('{}', Object.keys(object).filter(isWritten), (key) => {
      this.text += `${JSON.stringify(key)}:`
      this.#orThrown(() => this.print((object as Record<string, unknown>)[key]))
    })
  }
}

/** Stops soon after `maxLength`. */
export function inspect(value: unknown, maxLength: number): string {
  const printer = new Printer(maxLength)
  printer.print(value)
  return printer.text
}
