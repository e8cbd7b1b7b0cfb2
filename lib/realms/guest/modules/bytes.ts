// Base64 and hex on Uint8Array.
import 'core-js/modules/es.uint8-array.from-base64.js'
import 'core-js/modules/es.uint8-array.from-hex.js'
import 'core-js/modules/es.uint8-array.set-from-base64.js'
import 'core-js/modules/es.uint8-array.set-from-hex.js'
import 'core-js/modules/es.uint8-array.to-base64.js'
import 'core-js/modules/es.uint8-array.to-hex.js'

export { definesItself as default } from '../support/polyfill.js'
