// Recent static functions of the language.
import 'core-js/modules/es.array.from-async.js'
import 'core-js/modules/es.error.is-error.js'
import 'core-js/modules/es.map.group-by.js'
import 'core-js/modules/es.math.sum-precise.js'
import 'core-js/modules/es.object.group-by.js'
import 'core-js/modules/es.promise.try.js'
import 'core-js/modules/es.promise.with-resolvers.js'
import 'core-js/modules/es.regexp.escape.js'

export { definesItself as default } from '../support/polyfill.js'
