// What the tests skipped, and why. The default export is a reporter for node:test.
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { root } from './project.js'

/** @typedef {{ reason: string, file: string }} Skip */

/** @param {AsyncIterable<import('node:test/reporters').TestEvent>} events */
export default async function* reportSkips(events) {
  for await (const { type, data } of events) {
    if (type !== 'test:pass' || !data.skip) continue
    const path = data.file?.startsWith('file:') ? fileURLToPath(data.file) : (data.file ?? root)
    const reason = data.skip === true ? 'no reason given' : data.skip
    yield `${JSON.stringify({ reason, file: relative(root, path) })}\n`
  }
}

export class SkipList {
  /** @type {Skip[]} */
  #skips = []
  /** @type {string[]} */
  #reports = []

  /** For one `node --test`: the usual output, and a file of skips. */
  reporterOptions() {
    mkdirSync(join(root, 'build'), { recursive: true })
    const report = join(root, `build/skips-${process.pid}-${this.#reports.length}.jsonl`)
    this.#reports.push(report)
    return [
      ...['--test-reporter=spec', '--test-reporter-destination=stdout'],
      ...[`--test-reporter=${import.meta.url}`, `--test-reporter-destination=${report}`],
    ]
  }

  /** @param {string} folder Where CTest has just run. */
  addFromCTest(folder) {
    const log = readFileSync(resolve(root, folder, 'Testing/Temporary/LastTest.log'), 'utf8')
    for (const [, path = '', reason = ''] of log.matchAll(/^(.+):\d+: Skipped\n(.*)/gm))
      this.#skips.push({ reason, file: relative(root, path) })
  }

  /** A line for each reason, with the folders that it affects. A skipped suite counts once. */
  summary() {
    for (const report of this.#reports.filter(existsSync)) {
      const lines = readFileSync(report, 'utf8').split('\n').filter(Boolean)
      this.#skips.push(...lines.map((line) => JSON.parse(line)))
      rmSync(report)
    }
    const lines = [...new Set(this.#skips.map(({ reason }) => reason))].map((reason) => {
      const skips = this.#skips.filter((skip) => skip.reason === reason)
      const folders = new Set(skips.map(({ file }) => file.split('/').slice(0, 2).join('/')))
      return `${String(skips.length).padStart(5)}  ${reason} (${[...folders].join(', ')})\n`
    })
    return lines.length > 0 ? `Skipped tests and suites:\n${lines.join('')}` : 'Nothing was skipped.\n'
  }
}
