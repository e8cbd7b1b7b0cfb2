import { recordSuite } from './suite.js'

recordSuite('isolate', { scenarios: 40 })
