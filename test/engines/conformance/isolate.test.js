import { IsolatedVmCodeModeTransport } from 'codemode-isolate'
import { conformanceSuite } from './suite.js'

conformanceSuite({ name: 'isolate', createTransport: () => new IsolatedVmCodeModeTransport() })
