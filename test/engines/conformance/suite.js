// The one suite that every transport passes.
import { readFileSync } from 'node:fs'
import { after, before, describe, test } from 'node:test'
import { runCase, runProgram } from '../../support/cases.js'
import { behaviours } from './behaviours.js'
import { morePrograms } from './programs.js'

const corpus = JSON.parse(
  readFileSync(new URL('../../support/corpus/model-programs.json', import.meta.url), 'utf8'),
)
const programs = [...corpus, ...morePrograms]

/** Enough to overlap the waits, and to show that runs side by side do not disturb each other. */
const CONCURRENCY = 3

/**
 * `createTransport` is called once, and may be async. `config`, or what that function gives after it, is added to every
 * `createCodeMode` config. `skip` maps the name of a test to the true difference that rules it out.
 */
export function conformanceSuite({ name, createTransport, config = {}, skip = {} }) {
  const names = [...programs.map((program) => program.name), ...Object.keys(behaviours)]
  const unknown = Object.keys(skip).filter((skipped) => !names.includes(skipped))
  if (unknown.length > 0) throw new Error(`No such conformance test to skip: ${unknown.join(', ')}`)

  describe(`conformance: ${name}`, () => {
    let transport
    let shared
    before(async () => {
      transport = await createTransport()
      shared = typeof config === 'function' ? await config() : config
    })
    after(() => transport?.close())

    describe('programs', { concurrency: CONCURRENCY }, () => {
      for (const program of programs)
        test(program.name, { skip: skip[program.name] }, () => runCase(transport, program, shared))
    })

    describe('behaviour', { concurrency: CONCURRENCY }, () => {
      const run = (code, own, context) => runProgram(transport, code, { ...shared, ...own }, context)
      for (const [title, check] of Object.entries(behaviours))
        test(title, { skip: skip[title] }, () => check(run))
    })
  })
}
