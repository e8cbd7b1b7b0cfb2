import assert from 'node:assert/strict'
import { test } from 'node:test'
import { command, referenceServer, scratch } from '../cli/command.js'

test('check finds a mistake without calling a tool, and passes a sound program', async (t) => {
  const write = scratch(t)
  const config = write('config.json', { mcpServers: { demo: referenceServer('everything') } })
  const program = write('wrong.ts', '\ufeffconsole.log("ran")\r\nawait external_demo_echo({ message: 1 })')
  const [wrong, sound, types] = await Promise.all([
    command(['check', program, '--config', config]),
    command(['check', '-', '--json'], 'throw new Error((await searchTools("a")).length)'),
    command(['types', '--globals', '--config', config]),
  ])
  assert.deepEqual([wrong.code, wrong.stdout], [1, ''])
  assert.match(wrong.stderr, /wrong\.ts:2:37: TypeCheckError: [^]*\/message must be a string, and is 1/)
  assert.deepEqual([sound.code, JSON.parse(sound.stdout).success], [0, true])
  assert.match(types.stdout, /function external_demo_echo[^]*function parseCsv/)
})
