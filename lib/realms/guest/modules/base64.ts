// atob, btoa, and the DOMException that they throw.
import 'core-js/modules/web.dom-exception.constructor.js'
import 'core-js/modules/web.dom-exception.to-string-tag.js'
import 'core-js/modules/web.atob.js'
import 'core-js/modules/web.btoa.js'

export { definesItself as default } from '../support/polyfill.js'
