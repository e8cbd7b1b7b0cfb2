import { dormantSuite } from './suite.js'

dormantSuite('process')
