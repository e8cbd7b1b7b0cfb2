import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import { loadCore } from '../../../dist/core/load.js'
import { loadWasmCore } from '../../../dist/core/wasm.js'
import { compile, DRAFT_7 } from './support.js'

const suite = new URL('../../../../shared/json-schema-suite/', import.meta.url)
const skip = !existsSync(suite) && '../shared/json-schema-suite is absent'

// These groups refer to a meta-schema or another remote document.
const REMOTE_GROUPS = new Set([
  'validate definition against metaschema',
  'remote ref, containing refs itself',
  'strict-tree schema, guards against misspelled properties',
  'tests for implementation dynamic anchor and reference link',
  '$ref and $dynamicAnchor are independent of order - $defs first',
  '$ref and $dynamicAnchor are independent of order - $ref first',
  '$ref to $dynamicRef finds detached $dynamicAnchor',
])

function groupsOf(draft) {
  const folder = new URL(`${draft}/`, suite)
  return readdirSync(folder).flatMap((file) => JSON.parse(readFileSync(new URL(file, folder), 'utf8')))
}

for (const [coreName, load] of Object.entries({ default: loadCore, WebAssembly: loadWasmCore })) {
  for (const draft of ['draft7', 'draft2020-12']) {
    test(`the JSON Schema Test Suite for ${draft} passes on the ${coreName} core`, { skip }, (t) => {
      const core = load()
      let cases = 0
      for (const { description, schema, tests } of groupsOf(draft)) {
        const declared =
          draft === 'draft7' && typeof schema === 'object' ? { $schema: DRAFT_7, ...schema } : schema
        if (REMOTE_GROUPS.has(description)) {
          assert.throws(
            () => compile(declared, core),
            /remote schema ".+", which is never fetched/,
            description,
          )
          continue
        }
        const check = compile(declared, core)
        for (const { data, valid, description: name } of tests) {
          const message = check(data)
          assert.equal(message === undefined, valid, `${description}: ${name}: ${message}`)
          assert.notEqual(message, '')
          cases++
        }
      }
      assert.ok(cases > 800)
      t.diagnostic(`${cases} cases`)
    })
  }
}
