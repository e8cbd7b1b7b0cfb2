// The schemas of MCP and OpenAPI tools, which their servers own.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { LENIENT } from '../../../dist/tools/host-tool.js'

const LONG = '812345678901234567'
const pattern = (source) => ({ type: 'string', pattern: source })

/** A name, a schema, values that pass it, and values that do not. */
const CASES = [
  ['a flag', pattern('(?i)^abc$'), ['ABC'], [1]],
  ['a named group', pattern('^(?P<a>b)$'), ['b'], []],
  ['anchors', pattern('\\Aabc\\z'), ['abc'], []],
  ['a POSIX class', pattern('^[[:alpha:]]+$'), ['abc'], []],
  ["Java's property", pattern('^\\p{Alnum}+$'), ['abc'], []],
  ['a property beside an old escape', pattern('^\\p{L}\\_$'), ['é_'], []],
  ['a sound pattern', pattern('^\\p{L}[\\\\A]$'), ['éA'], ['1A']],
  ['a reference to nothing', { $ref: '#/nothing', type: 'array' }, [[]], [1]],
  ['a remote reference', { $ref: 'urn:elsewhere' }, [1], []],
  ['a cycle', { type: 'string', anyOf: [{ $ref: '#/properties/v' }] }, ['a'], [1]],
  ['an unknown type', { type: 'int', minimum: 1 }, [1, 'a'], [0]],
  ['wrong keywords', { maximum: '3', minimum: 1, multipleOf: 0, enum: 'a', anyOf: [] }, [7], [0]],
  [
    'wrong members',
    { properties: { a: 'string', b: { type: 'null' } }, required: [1], dependentRequired: { a: 1 } },
    [{ a: 1 }],
    [{ b: 1 }],
  ],
  [
    'a skipped key pattern',
    { patternProperties: { '(?i)x': true }, additionalProperties: false },
    [{ X: 1 }],
    [],
  ],
  ['a skipped part under not', { not: pattern('(?i)bad') }, ['good'], []],
  ['a skipped part under if', { if: pattern('(?i)a'), then: false }, ['b'], []],
  ['a sound not', { not: { const: 1 } }, [2], [1]],
  ['branches that overlap', { oneOf: [pattern('(?i)a'), pattern('(?i)b')] }, ['a'], [1]],
  ['digits', { type: 'integer', minimum: 1 }, [LONG, '7'], [`-${LONG}`, '0', '07', '7.5', '', 'seven']],
  ['digits in a union', { anyOf: [{ type: 'integer' }, { type: 'null' }] }, [LONG, null], ['x']],
  ['digits for a number', { type: 'number' }, [LONG], ['7']],
]

test('what cannot be read is skipped, and the rest is still checked', async () => {
  const tools = CASES.map(([, v], at) => ({
    id: `t${at}`,
    inputSchema: { properties: { v } },
    readOnly: true,
    execute: () => true,
    [LENIENT]: true,
  }))
  const verdicts = CASES.map(
    ([, , valid, invalid], at) =>
      `await Promise.all(${JSON.stringify([...valid, ...invalid])}.map((v) => external_t${at}({ v }).catch(() => false)))`,
  )
  const { result, error } = await createCodeMode({ tools }).tool.execute({ code: `return [${verdicts}]` })
  assert.equal(error, undefined)
  CASES.forEach(([name, , valid, invalid], at) =>
    assert.deepEqual(result[at], [...valid.map(() => true), ...invalid.map(() => false)], name),
  )
})
