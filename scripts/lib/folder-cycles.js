// Finds folders of lib/ that import each other, directly or by way of others.
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { listFiles } from './files.js'
import { SetupError } from './project.js'

/** @param {(file: string) => string} folderOf */
function importsByFolder(folderOf) {
  /** @type {Map<string, Map<string, string>>} From folder to folder, with a file that has such an import. */
  const graph = new Map()
  for (const file of listFiles('lib', /\.c?ts$/, { recursive: true })) {
    const targets = graph.get(folderOf(file)) ?? new Map()
    graph.set(folderOf(file), targets)
    for (const [, path = ''] of readFileSync(file, 'utf8').matchAll(/(?:from|import\(?)\s*'(\.[^']+)'/g)) {
      const target = folderOf(join(dirname(file), path))
      if (target !== folderOf(file)) targets.set(target, file)
    }
  }
  return graph
}

/** @param {ReturnType<typeof importsByFolder>} graph */
function refuseCycles(graph) {
  const cleared = new Set()
  /** @type {(folder: string, path: string[]) => void} */
  const visit = (folder, path) => {
    if (cleared.has(folder)) return
    if (path.includes(folder)) {
      const cycle = path.slice(path.indexOf(folder))
      const steps = cycle.map((from, at) => {
        const to = cycle[at + 1] ?? folder
        return `  ${graph.get(from)?.get(to)} imports from ${to}/`
      })
      throw new SetupError(`These folders import each other:\n${steps.join('\n')}`)
    }
    for (const target of graph.get(folder)?.keys() ?? []) visit(target, [...path, folder])
    cleared.add(folder)
  }
  for (const folder of graph.keys()) visit(folder, [])
}

/** Each folder is judged by itself, and again together with all that lies below it. */
export function checkFolderCycles() {
  refuseCycles(importsByFolder(dirname))
  refuseCycles(importsByFolder((file) => dirname(file).split('/').slice(0, 2).join('/')))
}
