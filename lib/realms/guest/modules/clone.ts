// structuredClone.
import 'core-js/modules/web.dom-exception.constructor.js'
import 'core-js/modules/web.dom-exception.to-string-tag.js'
import 'core-js/modules/web.structured-clone.js'

export { definesItself as default } from '../support/polyfill.js'
