// The tests' runaway harness, with types. It is imported by URL, since tests are not type-checked.

/**
 * @typedef {{ name: string, program: string, maySucceed?: boolean }} Runaway
 * @typedef {{ alive: boolean, nextRunSucceeded?: boolean, stderr: string }} RunawayReport
 *
 * @typedef {object} Harness
 * @property {Runaway[]} corpusCases
 * @property {Runaway[]} moreCases
 * @property {(pid: number) => number[]} processTree
 * @property {(engine: string, runaway: Runaway, options: object) => Promise<RunawayReport>} runRunaway
 * @property {(report: RunawayReport, runaway: Runaway) => string[]} breaches
 */

/** @type {Harness} */
export const harness = await import(new URL('../../test/system/runaway/harness.js', import.meta.url).href)
