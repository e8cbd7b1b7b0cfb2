// The declarations, as the real compiler reads them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import ts from 'typescript'
import { renderDeclarations } from '../../../dist/prompt/declarations/index.js'
import { CATALOG_NAMES, shownCatalog, shownTool, withoutCatalogs } from '../../support/catalogs.js'

const options = { strict: true, noEmit: true, types: [], lib: ['lib.es2020.d.ts', 'lib.dom.d.ts'] }
const host = ts.createCompilerHost(options)
const libraries = new Map()

function errorsIn(text) {
  const source = ts.createSourceFile('tools.ts', text, ts.ScriptTarget.Latest)
  const getSourceFile = (name, ...rest) => {
    if (name === 'tools.ts') return source
    if (!libraries.has(name)) libraries.set(name, host.getSourceFile(name, ...rest))
    return libraries.get(name)
  }
  const program = ts.createProgram(['tools.ts'], options, { ...host, getSourceFile })
  return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map(
    (error) => ts.formatDiagnostic(error, host),
  )
}

/** `schema` and all that it reaches. Definitions that nothing refers to are not part of a tool's type. */
function reachable(root) {
  const found = new Set([root])
  for (const schema of found) {
    const { $ref, properties = {}, items, additionalProperties, anyOf = [], oneOf = [], allOf = [] } = schema
    const target = $ref && root.$defs[$ref.split('/').at(-1)]
    const children = [
      target,
      items,
      additionalProperties,
      ...Object.values(properties),
      ...anyOf,
      ...oneOf,
      ...allOf,
    ]
    for (const child of children) if (typeof child === 'object') found.add(child)
  }
  return [...found]
}

function saysUnknown(schema) {
  const kinds = [schema.type].flat()
  const open = schema.additionalProperties
  if (kinds.includes('object')) return open === true || (!schema.properties && open === undefined)
  if (kinds.includes('array')) return !schema.items
  return !['type', '$ref', 'anyOf', 'oneOf', 'enum', 'const'].some((keyword) => keyword in schema)
}

const squeezed = (text) => text.replace(/[\s*\\]+/g, '')

for (const name of CATALOG_NAMES) {
  test(
    `the ${name} catalog compiles, keeps every description and adds no unknown`,
    { skip: withoutCatalogs },
    () => {
      const tools = shownCatalog(name)
      const declarations = renderDeclarations(tools)
      assert.deepEqual(errorsIn(declarations), [])

      for (const tool of tools) {
        const own = renderDeclarations([tool])
        const schemas = reachable(tool.input)
        for (const { description = '' } of [tool, ...schemas]) {
          assert.ok(squeezed(own).includes(squeezed(description)), `${tool.id} lost: ${description}`)
        }
        const code = own.replace(/\/\*\*[^]*?\*\/|"[^"\n]*"|Promise<unknown>/g, '')
        assert.ok((code.match(/\bunknown\b/g) ?? []).length <= schemas.filter(saysUnknown).length, own)
      }
    },
  )
}

test('awkward schemas give types that accept good arguments and refuse bad ones', () => {
  const string = { type: 'string' }
  const number = { type: 'number' }
  const object = (properties, rest) => ({
    type: 'object',
    properties,
    required: Object.keys(properties),
    ...rest,
  })
  const ref = (name) => ({ $ref: `#/$defs/${name}` })
  const named = (name, schema) => object({ v: ref(name) }, { $defs: { [name]: schema } })
  const cyclic = object({ id: string })
  cyclic.properties.next = cyclic
  const json = {
    anyOf: [number, { type: 'array', items: ref('json') }, { additionalProperties: ref('json') }],
  }

  // The schema, an argument that it accepts, and one that it refuses.
  const cases = [
    [object({ v: { type: 'array', items: { anyOf: [string, number] } } }), '{ v: ["a", 1] }', '{ v: "a" }'],
    [object({ v: { type: 'array', items: { enum: ['a', null] } } }), '{ v: ["a", null] }', '{ v: null }'],
    [object({ v: { type: ['string', 'null'] } }), '{ v: null }', '{ v: 1 }'],
    [object({ v: { anyOf: [{ not: {} }, string] } }), '{ v: "a" }', '{ v: 1 }'],
    [object({ v: { ...string, nullable: true } }), '{ v: null }', '{}'],
    [object({ v: { prefixItems: [string, number], items: false } }), '{ v: ["a", 1] }', '{ v: [1, "a"] }'],
    [object({ v: { items: [string, number], minItems: 1 } }), '{ v: ["a"] }', '{ v: [] }'],
    [object({ v: { prefixItems: [string], items: number } }), '{ v: ["a", 1, 2] }', '{ v: ["a", "b"] }'],
    [{ type: 'object', additionalProperties: number }, '{ a: 1 }', '{ a: "1" }'],
    [object({ id: string }, { additionalProperties: number }), '{ id: "a", n: 1 }', '{ id: "a", n: true }'],
    [{ patternProperties: { '^x-': number } }, '{ "x-a": 1 }', '{ "x-a": "1" }'],
    [
      { allOf: [object({ a: string }), { oneOf: [object({ b: number }), object({ c: number })] }] },
      '{ a: "a", c: 1 }',
      '{ c: 1 }',
    ],
    [
      { ...ref('base'), ...object({ b: number }), $defs: { base: object({ a: string }) } },
      '{ a: "a", b: 1 }',
      '{ a: "a" }',
    ],
    [
      { properties: { a: string, b: string }, anyOf: [{ required: ['a'] }, { required: ['b'] }] },
      '{ b: "b" }',
      '',
    ],
    [object({ kids: { type: 'array', items: { $ref: '#' } } }), '{ kids: [{ kids: [] }] }', '{ kids: [{}] }'],
    [cyclic, '{ id: "a", next: { id: "b" } }', '{ id: "a", next: {} }'],
    [named('json', json), '{ v: { a: [1, { b: 2 }] } }', '{ v: { a: ["1"] } }'],
    [named('loop', { anyOf: [ref('loop'), string] }), '{ v: "a" }', '{}'],
    [named('Item', string), '{ v: "a" }', '{ v: 1 }'],
    [named('Item', number), '{ v: 1 }', '{ v: "a" }'],
    ...['Promise', 'Record', 'Comment', 'class', '2fa', '名前'].map((name) => [
      named(name, number),
      '{ v: 1 }',
      '{ v: "" }',
    ]),
    [object({ v: { $ref: '#/$defs/a~1b%20c' } }, { $defs: { 'a/b c': number } }), '{ v: 1 }', '{ v: "" }'],
    [object({ v: { $ref: '#n' } }, { $defs: { x: { $anchor: 'n', ...number } } }), '{ v: 1 }', '{ v: "" }'],
    [
      object(
        { v: { $ref: 'n.json' } },
        { $id: 'https://example.com/a', $defs: { x: { $id: 'n.json', ...number } } },
      ),
      '{ v: 1 }',
      '{ v: "" }',
    ],
    [
      object({ 'a-b': { const: { k: [-1, '```'] } }, new: string }),
      '{ "a-b": { k: [-1, "```"] }, new: "" }',
      '{ new: "" }',
    ],
    [
      object({ v: { ...string, description: '*/ oops\n```ts\n/', default: '*/', pattern: 'a*/' } }),
      '{ v: "" }',
      '{}',
    ],
    [{ type: 'object', properties: { a: string } }, '', '{ a: 1 }'],
    [{ type: 'array', items: string }, '["a"]', ''],
  ]
  const tools = cases.map(([input], index) => shownTool(`t${index}`, { input }))
  const calls = cases.map(
    ([, good, bad], index) => `external_t${index}(${good})\n// @ts-expect-error\nexternal_t${index}(${bad})`,
  )
  assert.deepEqual(errorsIn([renderDeclarations(tools), ...calls].join('\n')), [])
})
