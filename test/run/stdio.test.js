import { recordSuite } from './suite.js'

recordSuite('stdio', { scenarios: 20, hasProcesses: true })
