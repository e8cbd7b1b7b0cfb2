import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { ToolSearch } from '../../../dist/prompt/search/index.js'
import { functionNameOf } from '../../../dist/base/tool-id.js'
import { CATALOG_NAMES, shownCatalog, shownTool, withoutCatalogs } from '../../support/catalogs.js'

const address = {
  $ref: '#/$defs/address',
  $defs: { address: { properties: { postcode: { type: 'string' } } } },
}
const search = new ToolSearch([
  shownTool('listHTTPServers'),
  shownTool('delete-invoice', { description: 'Deletes an invoice.' }),
  shownTool('create_invoice', { description: 'Creates an invoice.' }),
  shownTool('ship', { description: 'Ships a parcel from the café.', input: address }),
  shownTool('tenki', { description: '天気予報を取得する' }),
])
const first = async (query) => (await search.search(query))[0]?.name

test('it matches parts of identifiers, stems, synonyms, misspellings and other scripts', async () => {
  assert.equal(await first('http server'), 'external_listHTTPServers')
  assert.equal(await first('creating invoices'), 'external_create_invoice')
  assert.equal(await first('make a bill'), 'external_create_invoice')
  assert.equal(await first('parcle'), 'external_ship')
  assert.equal(await first('cafe'), 'external_ship')
  assert.equal(await first('天気'), 'external_tenki')
  assert.equal(await first('external_delete_invoice'), 'external_delete_invoice')
  assert.equal(await first('what is a zeppelin'), undefined)
  assert.equal(await first('constructor __proto__'), undefined)
})

test('it reads the form of a query', async () => {
  const tools = new ToolSearch(
    Object.entries({
      get_me: 'Gets my profile.',
      get_order: 'Gets one order, with its lines and totals.',
      list_orders: 'Lists orders.',
      submit_review: 'Submits a review.',
      click: 'Clicks an element.',
      set_assignee: 'Sets who works on something.',
      op17: 'Create a page',
      page_create_hook: 'Registers a hook for when someone creates a page.',
    }).map(([id, description]) => shownTool(id, { description })),
  )
  const best = async (query) => (await tools.search(query))[0]?.name.replace('external_', '')
  assert.match(await best('show me an order'), /order/)
  assert.equal(await best('unpaid orders'), 'list_orders')
  assert.equal(await best('hit the submit button'), 'click')
  assert.equal(await best('hand this case over'), 'set_assignee')
  assert.equal(await best('create a page'), 'op17')
  assert.equal(await best('preview'), undefined)
})

test('a line that many tools share is not searched', async () => {
  const tools = Array.from({ length: 10 }, (_, n) =>
    shownTool(`op${n}`, { description: `Operation ${n}\nErrors: quota exceeded` }),
  )
  const found = await new ToolSearch([...tools, shownTool('get_quota')]).search('quota')
  assert.deepEqual(
    found.map(({ name }) => name),
    ['external_get_quota'],
  )
})

test('a signature brings its named types', async () => {
  assert.match(
    (await search.describe(['ship']))[0].signature,
    /^type Address = .*postcode[^]*external_ship\(input\?: Address\)/,
  )
})

test('wrong arguments are named', async () => {
  await assert.rejects(search.describe(['external_create_invoce']), /nearest is external_create_invoice/)
  await assert.rejects(
    search.search('invoice', { limit: 0 }),
    /limit must be an integer of at least 1, got 0/,
  )
})

test('a program can search, describe, and call what it finds', async () => {
  const tools = ['add_user', 'add_team'].map((id) => ({ id, execute: () => id }))
  const { tool } = createCodeMode({ tools, discovery: 'search' })
  const { result, error } = await tool.execute({
    code: `const found = await searchTools('add a team', { limit: 1 })
      return {
        found: found.map((tool) => tool.name),
        all: (await searchTools('add')).length,
        asObject: (await searchTools({ query: 'add', limit: 1 })).length,
        described: [await describeTools(['add_user', 'add_team']), await describeTools('add_user')].map((list) => list.length),
        called: await globalThis[found[0].name](),
      }`,
  })
  assert.equal(error, undefined)
  assert.deepEqual(result, {
    found: ['external_add_team'],
    all: 2,
    asObject: 1,
    described: [2, 1],
    called: 'add_team',
  })
})

// The queries and their answers are model-labelled. Each maps to the tools that would do the job.
for (const set of ['tuning', 'held-out']) {
  test(
    `a wanted tool is in the top five for 90% of the ${set} queries`,
    { skip: withoutCatalogs },
    async (t) => {
      const catalogs = new ToolSearch(CATALOG_NAMES.flatMap(shownCatalog))
      const queries = Object.entries(
        JSON.parse(readFileSync(new URL(`queries-${set}.json`, import.meta.url), 'utf8')),
      )
      const ranks = await Promise.all(
        queries.map(async ([query, wanted]) =>
          (await catalogs.search(query, { limit: 5 })).findIndex(({ name }) =>
            wanted.map(functionNameOf).includes(name),
          ),
        ),
      )
      const hits = ranks.filter((rank) => rank >= 0).length
      t.diagnostic(
        `of ${ranks.length}: ${hits} in the top five, ${ranks.filter((rank) => rank === 0).length} first`,
      )
      assert.ok(hits >= 0.9 * ranks.length)
    },
  )
}
