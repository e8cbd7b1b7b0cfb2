// `console`. Primitives and plain data are printed here; the formatter module is loaded for the rest.
import { FrameType } from '../../core/frames.js'
import { startWalk, visit } from '../../values/walk.js'
import type { Kit } from './kit.js'

/** Far past any log limit in practice. Nothing longer is built for one entry. */
export const MAX_ENTRY_LENGTH = 2 ** 20

const PRINTING = ['log', 'info', 'warn', 'error', 'debug', 'trace', 'dirxml']
const SILENT = ['groupEnd', 'clear', 'profile', 'profileEnd', 'timeStamp']
const OTHERS = [
  'table',
  'dir',
  'assert',
  'group',
  'groupCollapsed',
  'count',
  'countReset',
  'time',
  'timeLog',
  'timeEnd',
] as const
export type OtherMethod = (typeof OTHERS)[number]

const { stringify } = JSON
const { apply } = Reflect
const { includes } = String.prototype
const PLAIN_ONLY = { maxLength: MAX_ENTRY_LENGTH }

function notPlain(): never {
  throw new RangeError()
}

function formatPlain(values: unknown[]): string {
  let entry = ''
  for (let index = 0; index < values.length; index++) {
    const value = values[index]
    let text: string
    if (typeof value === 'string') {
      if (
        value.length > MAX_ENTRY_LENGTH ||
        (index === 0 && values.length > 1 && apply(includes, value, ['%']))
      )
        notPlain()
      text = value
    } else if (typeof value === 'object')
      text = stringify(visit(startWalk(notPlain, PLAIN_ONLY), value, '', undefined))
    else if (typeof value === 'function' || typeof value === 'symbol') notPlain()
    else text = `${value as number}`
    entry = index === 0 ? text : `${entry} ${text}`
    if (entry.length > MAX_ENTRY_LENGTH) notPlain()
  }
  return entry
}

export function defineConsole(kit: Kit): void {
  let hasRoom = true

  function write(method: OtherMethod | undefined, values: unknown[]): void {
    if (!hasRoom) return
    // Looking a promise over is not the program's mistake.
    const { misuse } = kit
    let entry: string | undefined
    if (method !== undefined) entry = kit.load('formatter').methods[method](values)
    else {
      try {
        entry = formatPlain(values)
      } catch {
        entry = kit.load('formatter').format(values)
      }
    }
    kit.misuse = misuse
    if (entry === undefined) return
    kit.port.send(FrameType.GUEST_LOG, 0, 0, entry)
    hasRoom = kit.port.hasRoomForLogs()
  }

  const console: Record<string, (...values: unknown[]) => void> = {}
  const print = (...values: unknown[]): void => write(undefined, values)
  const ignore = (): void => {}
  for (const name of PRINTING) console[name] = print
  for (const name of SILENT) console[name] = ignore
  for (const name of OTHERS) console[name] = (...values) => write(name, values)
  ;(globalThis as { console: unknown }).console = console
}
