import { dormantSuite } from './suite.js'

dormantSuite('isolate')
