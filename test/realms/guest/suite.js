// What a program finds around it: the console, the globals, and failures that lead to the repair.
import { test } from 'node:test'
import { runCase } from '../../support/cases.js'
import { describeOn } from '../../support/transports.js'
import { consoleCases } from './console.js'
import { testCsv } from './csv.js'
import { errorCases } from './errors.js'
import { testFiles } from './files.js'
import { globalCases } from './globals.js'
import { testIntl } from './intl.js'

const CASES = [...consoleCases, ...errorCases, ...globalCases]

/** `differences` maps the name of a case to what is expected instead on this transport, or to why it cannot apply. */
export function guestSuite(name, differences = {}) {
  const unknown = Object.keys(differences).filter((title) => !CASES.some((one) => one.name === title))
  if (unknown.length > 0) throw new Error(`No such case: ${unknown.join(', ')}`)

  describeOn(name, 'guest', (opened) => {
    const { transport, config } = opened
    testCsv(opened)
    testFiles(opened)
    testIntl(opened)
    for (const { name: title, program, expect } of CASES) {
      const difference = differences[title]
      test(title, { skip: typeof difference === 'string' && difference }, () =>
        runCase(transport, { program, expect: { ...expect, ...difference } }, config),
      )
    }
  })
}
