import { guestSuite } from './suite.js'

guestSuite('isolate')
