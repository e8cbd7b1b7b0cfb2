// What the JSON Schema Test Suite in ../shared leaves out: 2019-09, older spellings and real tools' habits.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { DRAFT_2019, DRAFT_4, DRAFT_7, wrongVerdicts } from './support.js'

const string = { type: 'string' }
const number = { type: 'number' }

/** Each case is a name, a schema, valid values and invalid values. */
function verdicts(cases, declaration = {}) {
  for (const [name, schema, valid, invalid] of cases) {
    test(name, () => assert.deepEqual(wrongVerdicts({ ...declaration, ...schema }, { valid, invalid }), []))
  }
}

describe('2019-09', () => {
  const tree = (anchored) => ({
    $id: 'tree',
    $recursiveAnchor: anchored,
    type: 'object',
    properties: { data: true, children: { type: 'array', items: { $recursiveRef: '#' } } },
  })
  const strictTree = (outer, inner) => ({
    $id: 'https://example.com/strict-tree',
    $recursiveAnchor: outer,
    $ref: 'tree',
    unevaluatedProperties: false,
    $defs: { tree: tree(inner) },
  })
  const misspeltChild = { children: [{ daat: 1 }] }
  const leavesOf = (id, type) => ({
    $id: id,
    $recursiveAnchor: true,
    $ref: 'list',
    anyOf: [{ type }, { type: 'array' }],
  })

  verdicts(
    [
      [
        '$recursiveRef with no anchor is $ref',
        { properties: { next: { $recursiveRef: '#' } }, additionalProperties: false },
        [{ next: { next: {} } }],
        [{ next: { other: 1 } }],
      ],
      [
        '$recursiveRef goes to the outermost anchor',
        strictTree(true, true),
        [{ children: [{ data: 1 }] }],
        [misspeltChild],
      ],
      [
        '$recursiveRef stays put when its target has no anchor',
        strictTree(true, false),
        [misspeltChild],
        [{ daat: 1 }],
      ],
      [
        '$recursiveRef skips an outer resource with no anchor',
        strictTree(false, true),
        [misspeltChild],
        [{ daat: 1 }],
      ],
      [
        '$recursiveRef depends on the way in',
        {
          $id: 'https://example.com/root',
          properties: { words: leavesOf('words', 'string'), sums: leavesOf('sums', 'number') },
          $defs: { list: { $id: 'list', $recursiveAnchor: true, items: { $recursiveRef: '#' } } },
        },
        [{ words: ['a', ['b']], sums: [1, [2]] }],
        [{ words: [[1]] }, { sums: [['a']] }],
      ],
      [
        '$ref to a recursive anchor is static',
        {
          $id: 'https://example.com/root',
          $recursiveAnchor: true,
          $ref: 'inner',
          maxItems: 1,
          $defs: { inner: { $id: 'inner', $recursiveAnchor: true, type: 'array', items: { $ref: '#' } } },
        },
        [[[[], []]]],
        [[[], []], [[1]]],
      ],
      [
        '$ref applies beside other keywords',
        { $ref: '#/$defs/s', maxLength: 1, $defs: { s: string } },
        ['a'],
        ['ab', 1],
      ],
      ['$anchor', { items: { $ref: '#word' }, $defs: { s: { $anchor: 'word', ...string } } }, [['a']], [[1]]],
      [
        'items as a tuple, with additionalItems',
        { items: [string], additionalItems: number },
        [[], ['a', 1]],
        [[1], ['a', 'b']],
      ],
      [
        'additionalItems without a tuple does nothing',
        { items: string, additionalItems: false },
        [['a', 'b']],
        [[1]],
      ],
      ['prefixItems is not a keyword yet', { prefixItems: [string], minItems: 1 }, [[1]], [[]]],
      [
        'unevaluatedItems sees tuples in allOf',
        { allOf: [{ items: [string] }, { items: [true, number] }], unevaluatedItems: false },
        [['a', 1]],
        [['a', 1, 2]],
      ],
      [
        'unevaluatedItems sees additionalItems',
        { allOf: [{ items: [string], additionalItems: number }], unevaluatedItems: false },
        [['a', 1, 2]],
        [['a', 'b']],
      ],
      [
        'unevaluatedItems does not see contains',
        { contains: string, items: [true], unevaluatedItems: false },
        [['a']],
        [[1, 'a']],
      ],
      [
        'unevaluatedProperties sees only branches that pass',
        {
          anyOf: [{ properties: { a: string } }, { properties: { b: number } }],
          unevaluatedProperties: false,
        },
        [{ a: 'x', b: 1 }],
        [{ a: 1, b: 1 }],
      ],
      [
        'minContains and maxContains',
        { contains: string, minContains: 2, maxContains: 3 },
        [['a', 1, 'b']],
        [
          ['a', 1],
          ['a', 'b', 'c', 'd'],
        ],
      ],
      [
        'dependentRequired and dependentSchemas',
        { dependentRequired: { a: ['b'] }, dependentSchemas: { c: { maxProperties: 1 } } },
        [{ a: 1, b: 1 }, { c: 1 }],
        [{ a: 1 }, { c: 1, b: 1 }],
      ],
      [
        'an embedded resource keeps its own draft',
        {
          $ref: 'old',
          $defs: {
            old: {
              $id: 'old',
              $schema: DRAFT_7,
              items: { $ref: '#/definitions/s', maxLength: 1 },
              definitions: { s: string },
            },
          },
        },
        [['abc']],
        [[1]],
      ],
    ],
    { $schema: DRAFT_2019 },
  )
})

describe('older spellings, with no $schema', () => {
  verdicts([
    ['definitions', { $ref: '#/definitions/s', definitions: { s: string } }, ['a'], [1]],
    ['array items', { items: [string, number], additionalItems: false }, [['a', 1]], [[1], ['a', 1, 2]]],
    [
      'boolean exclusive bounds',
      { minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false },
      [1, 5],
      [0, 6],
    ],
    [
      'dependencies',
      { dependencies: { a: ['b'], c: { required: ['d'] } } },
      [{ a: 1, b: 1 }],
      [{ a: 1 }, { c: 1 }],
    ],
    ['$id as an anchor', { $ref: '#word', definitions: { s: { $id: '#word', ...string } } }, ['a'], [1]],
    ['nullable', { ...string, nullable: true }, ['a', null], [1]],
    ['nullable: false', { ...string, nullable: false }, ['a'], [null]],
    ['nullable beside enum', { enum: ['a'], nullable: true }, ['a', null], ['b']],
    [
      'nullable beside $ref',
      { $ref: '#/components/schemas/s', nullable: true, components: { schemas: { s: string } } },
      ['a', null],
      [1],
    ],
    [
      'required: true on a property',
      { properties: { a: { ...string, required: true }, b: { required: false } } },
      [{ a: 'x' }],
      [{ b: 1 }],
    ],
  ])
})

describe('what real tools write', () => {
  verdicts([
    [
      'draft 4, with id',
      {
        $schema: DRAFT_4,
        id: 'http://example.com/a',
        items: { $ref: 'b' },
        definitions: { b: { id: 'b', ...string } },
      },
      [['a']],
      [[1]],
    ],
    ['an unknown $schema', { $schema: 'https://example.com/mine', prefixItems: [string] }, [['a']], [[1]]],
    [
      'unknown keywords',
      { ...string, 'x-order': [1], discriminator: { $ref: 'elsewhere' }, title: 5 },
      ['a'],
      [1],
    ],
    ['format and default, which are annotations', { ...string, format: 'email', default: 5 }, ['a'], [1]],
    ['unset keywords as null', { type: 'object', properties: null, required: null, enum: null }, [{}], [1]],
    ['an empty map as []', { type: 'object', properties: [] }, [{}], [1]],
    ['a repeated required name', { required: ['a', 'a'] }, [{ a: 1 }], [{}]],
    [
      'a repeated $id',
      { properties: { a: { $id: 'S', ...string }, b: { $id: 'S', ...string } } },
      [{ a: 'x', b: 'y' }],
      [{ b: 1 }],
    ],
    [
      'a broken definition that nothing uses',
      { ...string, $defs: { unused: { $ref: '#/$defs/gone' } } },
      ['a'],
      [1],
    ],
    [
      'a percent sign that is not encoded',
      { $ref: '#/$defs/top%25', $defs: { 'top%25': string } },
      ['a'],
      [1],
    ],
    ['a pattern that the u flag refuses', { pattern: '^a\\-b$' }, ['a-b'], ['ab']],
    ['prices', { multipleOf: 0.01 }, [19.99, 0.07, 1.1, -4.35, 1234567.89, 0], [0.001, 19.995, 1e-300]],
    ['large multiples', { multipleOf: 10 }, [1e23, 9007199254740990], [9007199254740991, 10.5]],
    [
      'bounds as large as they come',
      { maxLength: 1e300, maxItems: 2 ** 53, minimum: -Number.MAX_VALUE, minLength: 1 },
      ['a', [], 0],
      [''],
    ],
  ])
})

describe('values that cJSON alone would misread', () => {
  verdicts([
    ['NUL in a key', { required: ['id'] }, [{ id: 1, 'id\0x': 2 }], [{ 'id\0x': 1 }]],
    ['NUL in a value', { enum: ['a', 'b\0'] }, ['b\0'], ['a\0x', 'b']],
    ['NUL under a pattern', { pattern: '^a\0b$', maxLength: 3 }, ['a\0b'], ['a', 'a\0bc']],
    [
      'lone surrogates',
      { pattern: '^\\ud800$', maxLength: 1 },
      ['\ud800'],
      ['\ud801', '\ufffd', '\u{10000}'],
    ],
    [
      'keys that differ in case',
      { required: ['id'], properties: { id: string } },
      [{ ID: 1, id: 'a' }],
      [{ ID: 'a' }],
    ],
    [
      'numbers one step apart',
      { uniqueItems: true },
      [
        [0.3, 0.30000000000000004],
        [2 ** 53 - 1, 2 ** 53 - 2],
      ],
      [[0.3, 0.3]],
    ],
    ['__proto__', { required: ['__proto__'] }, [JSON.parse('{"__proto__":1}')], [{}]],
  ])
})
