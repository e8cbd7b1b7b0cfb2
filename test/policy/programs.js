// Runs the labelled programs, each in a conversation of its own, with a person who approves only `review`.
import { readFileSync } from 'node:fs'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { officeTools } from './office.js'

export function programsOf(file) {
  return readFileSync(new URL(file, import.meta.url), 'utf8')
    .split('\n')
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => {
      const [program, kind] = line.split(' ==> ')
      return { line, kind, runs: program.replace(/\$(?=[a-zA-Z]+\()/g, 'external_').split(' ;; ') }
    })
}

/** Gives the last outcome, and what reached the tools that act. Each run and each resume is on a new host. */
export async function play({ runs }, config) {
  const effects = []
  const shared = { tools: officeTools(effects), store: new MemoryStore(), conversation: () => 'c', ...config }
  let outcome
  for (const code of runs) {
    outcome = await createCodeMode(shared).tool.execute({ code })
    const [first] = outcome.pending ?? []
    if (first?.tool === 'review')
      outcome = await createCodeMode(shared).resume(outcome.runId, { [first.callId]: true })
  }
  return { outcome, effects }
}
