import { after, before, describe } from 'node:test'
import { E2BCodeModeTransport, E2BSandbox } from 'codemode-isolate/e2b'
import { runProgram } from '../support/cases.js'
import { API_KEY, E2B_SKIP, startE2BStandIn } from '../support/e2b-stand-in.js'
import { testCsv } from '../realms/guest/csv.js'
import { testMistakes } from './mistakes.js'

describe('checks: E2B, against the stand-in', { skip: E2B_SKIP, concurrency: 3 }, () => {
  const sandbox = new E2BSandbox({ apiKey: API_KEY })
  const transport = new E2BCodeModeTransport()
  let standIn
  before(async () => {
    standIn = await startE2BStandIn()
    await sandbox.start()
  })
  after(() => standIn.close())

  const run = async (code, config) => (await runProgram(transport, code, { sandbox, ...config })).outcome
  testMistakes({ run })
  testCsv({ run })
})
