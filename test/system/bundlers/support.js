// What report.js must say in each kind of deployment.
import assert from 'node:assert/strict'

export const here = (path) => new URL(path, import.meta.url)
export const filesNamed = (...names) => Object.fromEntries(names.map((name) => [name, here(name)]))

/** `warning` is a pattern for the only one, or undefined if there must be none. */
export function assertReport({ warnings, ...report }, hasAddon, warning) {
  assert.deepEqual(
    report,
    { result: [2, 4, 6], hasAddon, otherEntries: ['function', 'function'] },
    warnings[0],
  )
  if (warning) assert.match(warnings.join('\n'), warning)
  assert.equal(warnings.length, warning ? 1 : 0, warnings.join('\n'))
}
