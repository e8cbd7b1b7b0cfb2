import { after, before, describe } from 'node:test'
import { E2BCodeModeTransport, E2BSandbox } from 'codemode-isolate/e2b'
import { API_KEY, E2B_SKIP, startE2BStandIn } from '../../support/e2b-stand-in.js'
import { FULL_NODE_DIFFERENCES } from '../../support/sandbox.js'
import { conformanceSuite } from './suite.js'

describe('against the stand-in', { skip: E2B_SKIP }, () => {
  const sandbox = new E2BSandbox({ apiKey: API_KEY })
  let standIn
  before(async () => {
    standIn = await startE2BStandIn()
    await sandbox.start()
  })
  after(() => standIn.close())

  conformanceSuite({
    name: 'E2B',
    createTransport: () => new E2BCodeModeTransport({ memoryLimitMb: 128 }),
    config: { sandbox },
    skip: FULL_NODE_DIFFERENCES,
  })
})
