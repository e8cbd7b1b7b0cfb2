import { endingsSuite } from './endings.js'
import { testFlood } from './flood.js'

endingsSuite('IsolatedVmCodeModeTransport')
testFlood('isolate')
