import { endingsSuite } from './endings.js'
import { testFlood } from './flood.js'

endingsSuite('ProcessCodeModeTransport')
testFlood('process')
