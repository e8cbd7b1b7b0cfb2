// TextEncoder and TextDecoder.
import { normalizeEncoding, TextDecoder, TextEncoder } from '@exodus/bytes/encoding-lite.js'
import type { GlobalsModule, Kit } from '../kit.js'

/** Their tables are several times the size of this module, so they load only when one is asked for. */
const MULTI_BYTE = /^(?:big5|euc-|gb|iso-2022|shift_jis)/

export default function text(kit: Kit): GlobalsModule {
  const withTables = new Proxy(TextDecoder, {
    construct(target, args: [label?: string], newTarget): object {
      if (MULTI_BYTE.test(normalizeEncoding(`${args[0]}`) ?? ''))
        return new (kit.load('decoder').TextDecoder)(...args)
      return Reflect.construct(target, args, newTarget) as object
    },
  })
  return { globals: { TextDecoder: withTables, TextEncoder } }
}
