import { dormantSuite } from './suite.js'

dormantSuite('quickjs')
