import { valueSuite } from './suite.js'

valueSuite('isolate')
