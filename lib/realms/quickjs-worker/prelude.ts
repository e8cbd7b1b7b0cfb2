// Runs inside QuickJS, before the guest runtime. It removes differences from V8, or points them out.
import { FrameType } from '../../core/frames.js'
import type { GuestPort } from '../guest/contract.js'

/** QuickJS throws an InternalError where V8 throws a RangeError: a stack overflow, a string that is too long. */
function alignErrors(): void {
  const { prototype } = Reflect.get(globalThis, 'InternalError') as ErrorConstructor
  Object.setPrototypeOf(prototype, RangeError.prototype)
  Reflect.deleteProperty(prototype, 'name')
  Reflect.deleteProperty(prototype, 'constructor')
  Reflect.deleteProperty(globalThis, 'InternalError')
}

/** V8 says "JSON" whenever `JSON.parse` fails, and programs and readers look for that. */
function nameJsonInErrors(): void {
  const original = JSON.parse
  JSON.parse = function parse(text, reviver): unknown {
    try {
      return original(text, reviver)
    } catch (thrown) {
      if (thrown instanceof SyntaxError && !/JSON|stack overflow/.test(thrown.message))
        thrown.message += ' in JSON'
      throw thrown
    }
  }
}

/** Keeping the last match would take every regular expression off the engine's fast path. */
function warnOfLastMatch(warn: (warning: string) => void): void {
  const names = ['input', 'lastMatch', 'lastParen', 'leftContext', 'rightContext']
  for (const name of [...names, ...Array.from("123456789_&+`'", (sign) => `$${sign}`)]) {
    const get = (): void => warn(`This engine has no RegExp.${name}. Use what match() or exec() returns.`)
    Object.defineProperty(RegExp, name, { get, set() {}, configurable: true })
  }
}

export default function prelude(port: Pick<GuestPort, 'send'>): void {
  const warn = (warning: string): void => port.send(FrameType.GUEST_WARN, 0, 0, warning)
  alignErrors()
  nameJsonInErrors()
  warnOfLastMatch(warn)
}
