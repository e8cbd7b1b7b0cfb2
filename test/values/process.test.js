import { valueSuite } from './suite.js'

valueSuite('process')
