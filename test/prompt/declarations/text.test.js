import assert from 'node:assert/strict'
import { test } from 'node:test'
import { renderDeclarations } from '../../../dist/prompt/declarations/index.js'
import { shownTool } from '../../support/catalogs.js'

const declare = (input) => renderDeclarations([shownTool('t', { input })])
const count = (text, part) => text.split(part).length - 1

test('descriptions, defaults, bounds and formats become doc comments', () => {
  const input = {
    type: 'object',
    properties: {
      limit: { type: 'integer', description: 'Page size.', default: 3, minimum: 1, maximum: 100 },
      ids: { type: 'array', items: { type: 'string', format: 'uuid' } },
    },
    required: ['ids'],
  }
  const output = { type: ['number', 'null'], description: 'The total.' }
  assert.equal(
    renderDeclarations([shownTool('list-items', { description: 'Lists items.', input, output })]),
    `/**
 * Lists items.
 * @returns The total.
 */
declare function external_list_items(input: {
  /** Page size. @integer @default 3 @minimum 1 @maximum 100 */
  limit?: number;
  ids: (/** @format uuid */ string)[];
}): Promise<number | null>;`,
  )
})

test('a description cannot close its comment or a fence', () => {
  const text = renderDeclarations([shownTool('t', { description: 'Globs like **/*.ts\n```\ncode\n```' })])
  assert.equal(count(text, '*/'), 1)
  assert.doesNotMatch(text, /```/)
})

test('a named type is printed once, and one that differs only in what it refers to is kept apart', () => {
  const tool = (id, leaf) =>
    shownTool(id, {
      input: {
        $ref: '#/$defs/tree',
        $defs: { tree: { items: { $ref: '#/$defs/leaf' } }, leaf: { type: leaf } },
      },
    })
  const text = renderDeclarations([tool('a', 'string'), tool('b', 'string'), tool('c', 'number')])
  assert.deepEqual(text.match(/^type .*/gm), [
    'type Tree = Leaf[];',
    'type Leaf = string;',
    'type Tree_2 = Leaf_2[];',
    'type Leaf_2 = number;',
  ])
  assert.deepEqual(text.match(/(?<=input\??: )\w+/g), ['Tree', 'Tree', 'Tree_2'])
})

test('a schema that is 10,000 levels deep keeps its innermost description', () => {
  for (const wrap of [(a) => ({ properties: { a } }), (items) => ({ items }), (a) => ({ allOf: [a] })]) {
    let schema = { type: 'string', description: 'innermost' }
    for (let level = 0; level < 10_000; level++) schema = wrap(schema)
    assert.equal(count(declare(schema), 'innermost'), 1)
  }
})

test('sharing, by reference or by identity, does not multiply the text', () => {
  let shared = { type: 'string' }
  const $defs = { d0: shared }
  for (let level = 1; level <= 100; level++) {
    shared = { properties: { left: shared, right: shared }, default: shared }
    const below = { $ref: `#/$defs/d${level - 1}` }
    $defs[`d${level}`] = { anyOf: [below, { allOf: [below, { items: below }] }] }
  }
  assert.ok(declare(shared).length < 1_000_000)
  assert.ok(declare({ $ref: '#/$defs/d100', $defs }).length < 10_000)
})
