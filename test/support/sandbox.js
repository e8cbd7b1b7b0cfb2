// What the tests of the stdio and E2B transports share.
import assert from 'node:assert/strict'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isRunning } from './processes.js'

/** Runs a program through Mastra's contract, with one tool, `echo`. */
export function runOn(transport, sandbox, program, options) {
  const dispatch = async (_id, args) => args
  return transport.run({ program, sandbox, toolIds: ['echo'], dispatch, timeout: 30_000, ...options })
}

export function temporaryDirectory(t) {
  const directory = mkdtempSync(join(tmpdir(), 'sandbox-test-'))
  t.after(() => rmSync(directory, { recursive: true, force: true }))
  return directory
}

/** Starts a child, a detached child and an orphan, and passes their ids and its own to `echo` as `pids`. */
export const START_TREE = `
  const { spawn, execSync } = require('node:child_process')
  const pids = [
    process.pid,
    spawn('sleep', ['60']).pid,
    spawn('sleep', ['60'], { detached: true }).pid,
    Number(execSync('sleep 60 >/dev/null 2>&1 & echo $!')),
  ]
  await external_echo({ pids })
`

/** Gives up only so that a failure names the condition and does not hang. */
export async function eventually(condition) {
  for (let tries = 0; tries < 1_000 && !condition(); tries++) await sleep(10)
  assert.ok(condition(), `never true: ${condition}`)
}

export async function assertAllEnd(pids) {
  assert.ok(pids.length > 0 && pids.every((pid) => pid > 1))
  await eventually(() => !pids.some(isRunning))
}

/** Runs `START_TREE` and then `rest`. `started` resolves once the tree stands. */
export function runTree(transport, sandbox, rest, options) {
  let dispatch
  const started = new Promise((resolve) => {
    dispatch = async (_id, { pids }) => {
      assert.equal(pids.filter(isRunning).length, pids.length)
      resolve(pids)
    }
  })
  const outcome = runOn(transport, sandbox, START_TREE + rest, { dispatch, ...options })
  const early = outcome.then((ended) => assert.fail(`ended before its tree stood: ${JSON.stringify(ended)}`))
  return { started: Promise.race([started, early]), outcome }
}

/** The conformance tests that do not apply where the program has all of Node. */
export const FULL_NODE_DIFFERENCES = {
  'require-fails-helpfully': 'a sandbox has require',
  'dynamic-import-fails-helpfully': 'a sandbox has import()',
  'fetch-fails-helpfully': 'a sandbox has fetch',
  'process-fails-helpfully': 'a sandbox has process',
  'host-globals-are-undefined': "a sandbox has Node's globals",
}
