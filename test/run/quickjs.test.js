import { recordSuite } from './suite.js'

recordSuite('quickjs', { scenarios: 30 })
