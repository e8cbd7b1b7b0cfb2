import { valueSuite } from './suite.js'

valueSuite('quickjs')
