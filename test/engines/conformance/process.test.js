import { ProcessCodeModeTransport } from 'codemode-isolate'
import { conformanceSuite } from './suite.js'

conformanceSuite({ name: 'process', createTransport: () => new ProcessCodeModeTransport() })
