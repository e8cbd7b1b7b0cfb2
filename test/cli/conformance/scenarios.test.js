// The client scenarios of the official MCP conformance suite, apart from those of extensions to the protocol.
// Each is played on the newest revision that has it. EVERY_REVISION=1 plays it on the older ones too.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { listen, scratch } from '../command.js'
import { play } from './player.js'

const SUITE = fileURLToPath(import.meta.resolve('@modelcontextprotocol/conformance/dist/index.js'))
const RELAY = fileURLToPath(new URL('relay.js', import.meta.url))
const REVISIONS = ['2026-07-28', '2025-11-25', '2025-03-26']
const SCENARIO_COUNT = 38

/** Resolves when the suite has written its results into `folder`. Its exit code also counts what was not played. */
function runSuite(revision, address, folder) {
  const options = ['--suite', 'all', '--spec-version', revision, '--timeout', '280000', '-o', folder]
  const args = [SUITE, 'client', '--command', `node ${RELAY} ${address}`, ...options]
  return new Promise((resolve) => execFile(process.execPath, args, { maxBuffer: 2 ** 26 }, resolve))
}

function checksOf(name, folder) {
  const results = readdirSync(folder, { recursive: true }).find(
    (path) =>
      path.replace(/-\d{4}-\d\d-\d\dT[^/]+\/checks\.json$/, '') === name && path.endsWith('checks.json'),
  )
  return JSON.parse(readFileSync(join(folder, results), 'utf8'))
}

const skip = parseInt(process.versions.node) < 22 && 'the MCP conformance suite needs Node 22'
const played = new Set()

for (const revision of REVISIONS) {
  test(`revision ${revision}`, { skip, concurrency: 2 }, async (t) => {
    const names = []
    const { origin } = await listen(t, async (_, response, body) => {
      const scenario = JSON.parse(body)
      if (process.env.EVERY_REVISION || !played.has(scenario.name)) {
        played.add(scenario.name)
        names.push(scenario.name)
        await t.test(scenario.name, (t) => play(t, scenario))
      }
      response.end()
    })
    const { folder } = scratch(t)
    await runSuite(revision, origin, folder)

    const faults = names.flatMap((name) => {
      const checks = checksOf(name, folder)
      assert.ok(
        checks.some(({ status }) => status === 'SUCCESS'),
        `${name} checked nothing`,
      )
      return checks
        .filter((check) => /FAILURE|WARNING/.test(check.status))
        .map(({ id, description, errorMessage }) => `${name}: ${id}: ${errorMessage ?? description}`)
    })
    assert.deepEqual(faults, [])
  })
}

test('no scenario was left out', { skip }, () => assert.equal(played.size, SCENARIO_COUNT))
