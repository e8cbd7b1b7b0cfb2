// TextEncoder and TextDecoder, with every encoding but the legacy multi-byte ones.
import { TextDecoder, TextEncoder } from '@exodus/bytes/encoding-lite.js'
import type { GlobalsModule } from '../kit.js'

export default (): GlobalsModule => ({ globals: { TextDecoder, TextEncoder } })
