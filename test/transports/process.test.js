import { endingsSuite } from './endings.js'

endingsSuite('ProcessCodeModeTransport')
