// A short way to write program cases in the corpus's format, and to run them.
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { checkCase, createCorpusTools } from './corpus-tools.js'

/** Succeeds with `result` and, unless `more` says otherwise, without a warning. */
export const gives = (name, program, result, more) => ({
  name,
  program,
  expect: { success: true, result, warningsMatch: [], ...more },
})

export const prints = (name, program, logs) => gives(name, program, undefined, { logs })

/** `at` is a line, or a line and a column. */
export function fails(name, program, errorName, errorMatch, at, more) {
  const [errorLine, errorColumn] = [at].flat()
  const position = { ...(errorLine && { errorLine }), ...(errorColumn && { errorColumn }) }
  return { name, program, expect: { success: false, errorName, errorMatch, ...position, ...more } }
}

/** Runs a program on the corpus's tools and on any in `config.tools`. */
export async function runProgram(transport, code, config = {}, context = undefined) {
  const { tools, entered } = createCorpusTools()
  const { tool } = createCodeMode(
    { timeout: 20_000, ...config, tools: { ...tools, ...config.tools } },
    transport,
  )
  return { outcome: await tool.execute({ code }, context), entered }
}

export async function runCase(transport, { program, expect }, config) {
  const { outcome, entered } = await runProgram(transport, program, config)
  checkCase(expect, outcome, entered.length)
}

export function testCases(transport, cases) {
  for (const programCase of cases) test(programCase.name, () => runCase(transport, programCase))
}
