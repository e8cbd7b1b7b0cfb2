// `run --input`, `programs` and `runs undo`, on the reference memory server.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { JsonNode } from '../../dist/cli/config/json-node.js'
import { readUndoRules } from '../../dist/cli/config/undo-config.js'
import { command, gateway, referenceServer, scratch } from './command.js'

const ADD = `for (const name of input.names)
  await external_memory_create_entities({ entities: [{ name, entityType: 'person', observations: [] }] })
return input.names.length`

test('a program reads --input as data, and text that is no JSON is refused', async () => {
  const run = (input) => command(['run', '-', '--input', input], 'return [input.id, input.note]')
  const [good, bad] = await Promise.all([run('{"id":12345678901234567890,"note":"`${1}`"}'), run("{id:'a'}")])
  assert.deepEqual(JSON.parse(good.stdout), ['12345678901234567890', '`${1}`'])
  assert.deepEqual([bad.code, /--input must be JSON/.test(bad.stderr)], [2, true])
})

test("a long id in an undo's input keeps its digits", () => {
  const text = '{ "post": { "tool": "remove", "input": { "ids": [9007199254740993, 7], "note": null } } }'
  const rules = readUndoRules(JsonNode.parse('config.json', text))
  assert.deepEqual(rules.get('post').input, { ids: ['9007199254740993', 7], note: null })
})

test('a program is saved, run by a person and by a model, undone and deleted', async (t) => {
  const write = scratch(t)
  const graph = write('graph.jsonl', '')
  const names = () => readFileSync(graph, 'utf8').match(/(?<="name":")\w+/g) ?? []
  const undo = {
    memory_create_entities: {
      tool: 'memory_delete_entities',
      input: { entityNames: ['$result.entities.0.name'] },
    },
  }
  const memory = { ...referenceServer('memory'), env: { MEMORY_FILE_PATH: graph } }
  const config = write('config.json', { mcpServers: { memory }, codeMode: { store: 'runs.db', undo } })
  const call = (...args) => command([...args, '-c', config])

  const schema = write('schema.json', { type: 'object', required: ['names'] })
  const saved = await call(
    'programs',
    'save',
    'add',
    write('add.ts', ADD),
    '--description',
    'Adds people.',
    '--schema',
    schema,
  )
  assert.equal(saved.code, 0, saved.stderr)
  assert.equal((await call('programs')).stdout, 'add  Adds people.  [memory_create_entities]\n')
  const { runId, result } = JSON.parse(
    (await call('programs', 'run', 'add', '--input', '{"names":["Ann","Bo"]}', '--json')).stdout,
  )
  const { run } = await gateway(t, config)
  assert.deepEqual(
    [result, (await run('return runProgram("add", { names: ["Cy"] })')).result, names()],
    [2, 1, ['Ann', 'Bo', 'Cy']],
  )

  const undone = await call('runs', 'undo', runId.slice(0, 12))
  assert.match(
    undone.stdout,
    /^undone .*Bo.*\nundone .*Ann.*\n2 undone, 0 failed, 0 standing\n$/,
    undone.stderr,
  )
  assert.deepEqual([undone.code, names()], [0, ['Cy']])
  assert.equal((await call('programs', 'delete', 'add')).code, 0)
  assert.match((await call('programs', 'show', 'add')).stderr, /no program "add"/)
})
