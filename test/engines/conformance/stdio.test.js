import { LocalSandbox, StdioCodeModeTransport } from 'codemode-isolate'
import { FULL_NODE_DIFFERENCES } from '../../support/sandbox.js'
import { conformanceSuite } from './suite.js'

conformanceSuite({
  name: 'stdio',
  createTransport: () => new StdioCodeModeTransport({ memoryLimitMb: 128 }),
  config: { sandbox: new LocalSandbox() },
  skip: FULL_NODE_DIFFERENCES,
})
