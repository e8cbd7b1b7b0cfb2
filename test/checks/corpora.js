// The three sets of labelled programs, and what the checks say of them.
import { readFileSync } from 'node:fs'
import { createCodeMode } from 'codemode-isolate'
import { withoutCatalogs } from '../support/catalogs.js'
import { tools as plainTools } from './corpus-tools.js'
import { tools as edgeTools } from './edge-tools.js'
import { tools as freshTools } from './fresh-tools.js'

/** One a line. `$` stands for `external_`, and `REPO` for a repository's two arguments. */
function programsOf(file, tools) {
  const hasTools = (line) => [...line.matchAll(/\$([a-zA-Z_]+)\(/g)].every(([, id]) => id in tools)
  return readFileSync(new URL(file, import.meta.url), 'utf8')
    .split('\n')
    .filter((line) => line !== '' && !line.startsWith('#') && (!withoutCatalogs || hasTools(line)))
    .map((line) => {
      const [program, expected] = line.split(' ==> ')
      const code = program
        .replace(/\$(?=[a-zA-Z_]+\()/g, 'external_')
        .replaceAll('REPO', "owner: 'o', repo: 'r'")
      return { code, expected: expected && new RegExp(expected) }
    })
}

const corpusOf = (name, prefix, tools) => ({
  name,
  tools,
  wrong: programsOf(`${prefix}wrong-programs.txt`, tools),
  sound: programsOf(`${prefix}sound-programs.txt`, tools),
})

export const CORPORA = [
  corpusOf('plain', '', plainTools),
  corpusOf('edge', 'edge-', edgeTools),
  corpusOf('fresh', 'fresh-', freshTools),
]
export const TRICKY = programsOf('tricky-programs.txt', plainTools)

/** Adds each program's `error`, all that was `said` of it, and whether that names what a wrong one is to be told. */
export async function outcomesOf(programs, config) {
  const { tool } = createCodeMode({ ...config, conversation: ({ program }) => [program] })
  const outcomes = []
  for (const { code, expected } of programs) {
    // Each in a conversation of its own, so that no program is stopped for repeating another's write.
    const { error, warnings = [] } = await tool.execute({ code }, { program: outcomes.length })
    const said = [error?.message ?? [], warnings].flat().join('\n')
    outcomes.push({ code, error, said, isCaught: expected?.test(said) === true })
  }
  return outcomes
}
