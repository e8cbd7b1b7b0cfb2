// Recent methods of Map and Set.
import 'core-js/modules/es.map.get-or-insert.js'
import 'core-js/modules/es.map.get-or-insert-computed.js'
import 'core-js/modules/es.set.difference.v2.js'
import 'core-js/modules/es.set.intersection.v2.js'
import 'core-js/modules/es.set.is-disjoint-from.v2.js'
import 'core-js/modules/es.set.is-subset-of.v2.js'
import 'core-js/modules/es.set.is-superset-of.v2.js'
import 'core-js/modules/es.set.symmetric-difference.v2.js'
import 'core-js/modules/es.set.union.v2.js'

export { definesItself as default } from '../support/polyfill.js'
