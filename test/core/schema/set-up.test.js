import assert from 'node:assert/strict'
import { test } from 'node:test'
import { CATALOG_NAMES, shownCatalog, withoutCatalogs } from '../../support/catalogs.js'
import { compile } from './support.js'

const BROKEN = [
  [
    { properties: { a: { type: 'strnig' } } },
    '#/properties/a/type must be "object", "array", "string", "number", "integer", "boolean" or "null", got "strnig"',
  ],
  [{ type: ['string', 5] }, '#/type/1 must be "object"'],
  [{ type: [] }, '#/type must be "object"'],
  [{ properties: { a: 'string' } }, '#/properties/a must be a schema (an object or a boolean), got "string"'],
  [{ properties: ['a'] }, '#/properties must be an object whose values are schemas, got ["a"]'],
  [{ required: 'a' }, '#/required must be an array, got "a"'],
  [{ required: [1] }, '#/required/0 must be a property name, got 1'],
  [{ items: { maximum: '5' } }, '#/items/maximum must be a number, got "5"'],
  [{ minLength: -1 }, '#/minLength must be an integer >= 0, got -1'],
  [{ multipleOf: 0 }, '#/multipleOf must be > 0, got 0'],
  [{ enum: 'a' }, '#/enum must be an array, got "a"'],
  [{ anyOf: [] }, '#/anyOf must not be empty'],
  [{ oneOf: {} }, '#/oneOf must be an array of schemas, got {}'],
  [{ dependentRequired: { a: 'b' } }, '#/dependentRequired/a must be an array of property names, got "b"'],
  [{ pattern: '(' }, '#/pattern has the pattern "(", which is not a valid JavaScript regular expression'],
  [{ patternProperties: { '[': true } }, '#/patternProperties has the pattern "["'],
  [{ $ref: 5 }, '#/$ref must be a string, got 5'],
  [{ $ref: '#/$defs/gone' }, '#/$ref refers to "#/$defs/gone", which is not in the schema'],
  [{ $ref: '#gone' }, '#/$ref refers to "#gone", which is not in the schema'],
  [{ $ref: '#/allOf/1', allOf: [true] }, '#/$ref refers to "#/allOf/1", which is not in the schema'],
  [{ $ref: '#/title', title: 'T' }, '#/title must be a schema'],
  [
    { items: { $ref: 'https://example.com/user.json#/a' } },
    '#/items/$ref refers to the remote schema "https://example.com/user.json#/a", which is never fetched',
  ],
  [{ $ref: 'user.json', const: { $id: 'user.json' } }, 'remote schema "user.json"'],
  [{ $ref: '#' }, 'the schema refers to itself without going into a property or an item'],
  [
    {
      items: { $ref: '#/$defs/a' },
      $defs: { a: { anyOf: [true, { $ref: '#/$defs/b' }] }, b: { not: { $ref: '#/$defs/a' } } },
    },
    '#/$defs/a refers to itself',
  ],
]

for (const [schema, expected] of BROKEN) {
  test(`set-up refuses ${JSON.stringify(schema).slice(0, 80)}`, () => {
    assert.throws(
      () => compile(schema),
      (error) => assert.ok(error.message.includes(expected), error.message) ?? true,
    )
  })
}

for (const name of CATALOG_NAMES) {
  test(
    `every schema of the ${name} catalog compiles and asks for its first required property`,
    { skip: withoutCatalogs },
    () => {
      for (const { id, input, output } of shownCatalog(name)) {
        const message = compile(input)({})
        if (input.required?.length) assert.match(message, /^\/\S+ is required/, id)
        else assert.equal(message, undefined, id)
        if (output) compile(output)
      }
    },
  )
}
