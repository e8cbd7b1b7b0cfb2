import { valueSuite } from './suite.js'

valueSuite('stdio')
