import { endingsSuite } from './endings.js'

endingsSuite('IsolatedVmCodeModeTransport')
