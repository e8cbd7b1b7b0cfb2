import { recordSuite } from './suite.js'

recordSuite('process', { scenarios: 40, hasProcesses: true })
