// The one decoder, with the tables of Chinese, Japanese and Korean encodings that ./text.ts does without.
import { TextDecoder } from '@exodus/bytes/encoding.js'
import { decodeText, whyNotText } from '../../../base/decode.js'
import type { Decoder } from '../module-types.js'

export default (): Decoder => ({ decodeText, whyNotText, TextDecoder })
