// The project's goals, as rows of one table.
import { figure, times } from './format.js'

/** @typedef {{ goal: string, target: string, measured: string, met: boolean }} Goal */

/**
 * @param {string} goal
 * @param {number} ratio How many times faster than isolated-vm.
 * @param {number} target
 * @returns {Goal}
 */
export const fasterBy = (goal, ratio, target) => ({
  goal: `${goal}, against isolated-vm`,
  target: `at least ${target}× as fast`,
  measured: times(ratio),
  met: ratio >= target,
})

/**
 * @param {string} goal
 * @param {number} value
 * @param {number} target
 * @param {string} unit
 * @returns {Goal}
 */
export const atMost = (goal, value, target, unit) => ({
  goal,
  target: `at most ${target}${unit}`,
  measured: `${figure(value)}${unit}`,
  met: value <= target,
})

/**
 * @param {Goal[]} goals
 * @returns {import('./format.js').Table}
 */
export const goalsTable = (goals) => ({
  id: 'goals',
  title: 'Goals, on the default, the process transport, unless another is named',
  columns: ['Goal', 'Target', 'Measured', 'Verdict'],
  rows: goals.map(({ goal, target, measured, met }) => [goal, target, measured, met ? 'met' : 'missed']),
})
