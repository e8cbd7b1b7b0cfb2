// As much of `Intl` as the Temporal library needs, for an engine without it. Importing this defines the global,
// which the library reads while it loads.
import type { FormattedDate, GuestPort } from '../contract.js'

let port: GuestPort | undefined

class DateTimeFormat {
  readonly #arguments: string
  readonly #options: object

  constructor(locales: unknown = [], options: unknown = {}) {
    this.#arguments = JSON.stringify([locales, options])
    this.#options = this.#ask(0).options
  }

  resolvedOptions(): object {
    return this.#options
  }

  formatToParts(epochMs: number): Intl.DateTimeFormatPart[] {
    return this.#ask(epochMs).parts
  }

  format(epochMs: number): string {
    return this.formatToParts(epochMs).reduce((text, part) => text + part.value, '')
  }

  #ask(epochMs: number): Exclude<FormattedDate, { problem: string }> {
    const answer = JSON.parse(port!.formatDate!(this.#arguments, epochMs)) as FormattedDate
    if ('problem' in answer) throw new RangeError(answer.problem)
    return answer
  }
}

const isBorrowed = !('Intl' in globalThis)
if (isBorrowed) Reflect.set(globalThis, 'Intl', { DateTimeFormat })

/** Once the library has loaded. A program must not take this for the real thing. */
export function hideBorrowedIntl(from: GuestPort): void {
  port = from
  if (isBorrowed) Reflect.deleteProperty(globalThis, 'Intl')
}
