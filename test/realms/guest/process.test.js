import { guestSuite } from './suite.js'

guestSuite('process')
