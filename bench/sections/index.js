// Everything that the benchmark measures, by the names that `--only` takes, in the order in which it runs.
import { busy } from './busy.js'
import { catalog } from './catalog.js'
import { checks } from './checks.js'
import { cold } from './cold.js'
import { conversations } from './conversations.js'
import { durable } from './durable.js'
import { fairness } from './fairness.js'
import { floor } from './floor.js'
import { idle } from './idle.js'
import { ledger } from './ledger.js'
import { loopDelay } from './loop-delay.js'
import { modelBytes } from './model-bytes.js'
import { openApi } from './openapi.js'
import { overload } from './overload.js'
import { runaway } from './runaway.js'
import { scaling } from './scaling.js'
import { slowCalls } from './slow-calls.js'
import { sleeping } from './sleeping.js'
import { waiting } from './waiting.js'
import { WORK, workSection } from './work.js'

/**
 * @template Data What is measured. It is written to the JSON file as it is.
 * @typedef {object} Section
 * @property {string} title
 * @property {boolean} [needsProc] It reads /proc.
 * @property {(session: import('../lib/session.js').Session) => Promise<Data>} measure
 * @property {(data: Data) => import('../report/format.js').Table[]} tables
 * @property {(data: Data) => (import('../report/goals.js').Goal | false | undefined)[]} [goals]
 */

/** @type {Record<string, Section<any>>} */
export const SECTIONS = {
  ...Object.fromEntries(Object.keys(WORK).map((id) => [id, workSection(id)])),
  floor,
  busy,
  'loop-delay': loopDelay,
  scaling,
  catalog,
  checks,
  cold,
  conversations,
  overload,
  fairness,
  waiting,
  'slow-calls': slowCalls,
  idle,
  'model-bytes': modelBytes,
  openapi: openApi,
  ledger,
  durable,
  sleeping,
  runaway,
}
