// Lists that come in pages: `all`, and the warning for a program that stops early.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, createCodeModeTypes } from 'codemode-isolate'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'
import { QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { typeErrorsOf } from '../../../bench/lib/declarations.js'
import { failureOf, resultOf, runProgram } from '../../support/code-mode.js'
import {
  answer,
  documentOf,
  INTEGER,
  operation,
  parameter,
  recordingServer,
  replying,
  served,
} from './support.js'

const listing = (id, names, schema) => ({
  get: operation(id, {
    parameters: names.map((name) => parameter(name, 'query', {})),
    ...(schema && replying(schema)),
  }),
})
const document = documentOf({
  '/tickets': {
    ...listing('tickets', ['page', 'state'], { type: 'array', items: INTEGER }),
    post: operation('add'),
  },
  '/things': listing('things', ['cursor', 'pageToken', 'starting_after', 'offset']),
})
const ALL = [1, 2, 3, 4, 5]
const queryOf = ({ url }) => Object.fromEntries(new URL(url, 'http://localhost').searchParams)

/** As GitHub's: the links have another path, and a parameter that the document lacks. */
function linked(request, response, _number, wrap = (items) => items) {
  const page = Number(queryOf(request).page ?? 1)
  const next = page < 3 ? `</lists/7?page=${page + 1}&ids=a,b>; title="x, rel=prev"; rel="NEXT", ` : ''
  answer(response, 200, wrap(ALL.slice(page * 2 - 2, page * 2), page), {
    link: `${next}</lists/7?page=1>; rel=first`,
  })
}

test("all follows the links to the end, with the host's credentials", async (t) => {
  const { url, requests } = await recordingServer(t, linked)
  const tools = await toolsFromOpenApi(document, { baseUrl: `${url}?key=k`, headers: { Authorization: 'a' } })
  const quickJs = new QuickJsCodeModeTransport()
  t.after(() => quickJs.close())
  for (const [checks, transport] of [
    [],
    [undefined, quickJs],
    [{ types: true, unknownArguments: 'refuse' }],
  ]) {
    const code = 'return await external_tickets.all({ state: "open" })'
    const { result, error, warnings } = await createCodeMode({ tools, checks }, transport).tool.execute({
      code,
    })
    assert.deepEqual([result, error, warnings], [ALL, undefined, undefined])
  }
  assert.deepEqual(
    requests.slice(0, 3).map(({ url, headers }) => `${url} ${headers.authorization}`),
    ['/tickets?key=k&state=open a', '/lists/7?page=2&ids=a,b&key=k a', '/lists/7?page=3&ids=a,b&key=k a'],
  )
  assert.equal(await resultOf({ tools }, 'return typeof external_add.all'), 'undefined')
  const use = 'external_tickets.all({ page: 1 }).then((all) => all[0].toFixed())'
  assert.deepEqual(
    typeErrorsOf([`declare global { ${createCodeModeTypes({ tools }).replaceAll('declare ', '')} }\n${use}`]),
    [],
  )
})

test('pages that are objects have their lists joined', async (t) => {
  const wrap = (items, page) => ({
    total: 5,
    columns: ['n'],
    data: { items },
    next: page < 3 ? { page } : null,
  })
  const { tools } = await served(t, document, (...args) => linked(...args, wrap))
  assert.deepEqual(await resultOf({ tools }, 'return external_things.all()'), {
    total: 5,
    columns: ['n'],
    data: { items: ALL },
    next: null,
  })
})

for (const [name, first, query] of [
  ['a cursor', { response_metadata: { next_cursor: 'a b' } }, '?cursor=a%20b'],
  ['a page token', { nextPageToken: '/x' }, '?pageToken=%2Fx'],
  ['has_more', { has_more: true }, '?starting_after=one'],
  ['a link', { '@odata.nextLink': 'http://localhost/things?$skiptoken=1' }, '?$skiptoken=1'],
]) {
  test(`all follows ${name} in the body`, async (t) => {
    const { tools, requests } = await served(t, document, (_request, response, number) =>
      answer(response, 200, number === 1 ? { data: [{ id: 'one' }], ...first } : { data: [{ id: 'two' }] }),
    )
    assert.deepEqual(await resultOf({ tools }, 'return external_things.all()'), {
      data: [{ id: 'one' }, { id: 'two' }],
    })
    assert.equal(requests[1].url, `/things${query}`)
  })
}

test('all never gives a part for the whole', async (t) => {
  const other = await recordingServer(t)
  for (const [body, link, message] of [
    [[1], `<${other.url}/more>; rel="next"`, /a link to another origin/],
    [[1], '</things?page=2>; rel="next"', /a page that was read already/],
    [{ rows: [1], total: 9 }, '', /its field "total"/],
    [{ rows: [1], next: '/admin/secrets' }, '', /its field "next"/],
  ]) {
    const { tools } = await served(t, document, (_request, response) => answer(response, 200, body, { link }))
    assert.match((await failureOf({ tools }, 'await external_things.all()')).message, message)
  }
  assert.deepEqual(other.requests, [])
  const { tools } = await served(t, document, (...args) => linked(...args, String))
  assert.match((await failureOf({ tools }, 'await external_things.all()')).message, /cannot be joined/)
})

test("each page is a call, within the run's limits and with its own retries", async (t) => {
  const { tools, requests } = await served(t, document, (request, response, number) =>
    number === 2 ? answer(response, 503, {}) : linked(request, response),
  )
  assert.deepEqual([await resultOf({ tools }, 'return external_tickets.all()'), requests.length], [ALL, 4])
  const error = await failureOf({ tools, limits: { maxCalls: 2 } }, 'await external_tickets.all()')
  assert.match(error.message, /maxCalls/)
})

test('a list begins again where the host has lost its place, and a program cannot name a page', async (t) => {
  const { tools, requests } = await served(t, document, linked)
  let calls = 0
  const forgetful = {
    ...tools.tickets,
    execute: (input, context) =>
      tools.tickets.execute(++calls === 3 ? { __nextOfAll: '/admin' } : input, context),
  }
  assert.deepEqual(await resultOf({ tools: [forgetful] }, 'return external_tickets.all()'), ALL)
  assert.deepEqual(
    requests.map((request) => queryOf(request).page),
    [undefined, '2', undefined, '2', '3'],
  )
})

test('a program that stops before the last page is warned, and one that reads on is not', async (t) => {
  const { tools } = await served(t, document, linked)
  for (const [code, isWarned] of [
    ['await external_tickets()', true],
    ['await external_tickets({ page: 1 }); await external_tickets({ page: 2 })', true],
    ['await external_tickets.all({ state: "open" }); await external_tickets({ state: "closed" })', true],
    ['for (let page = 1; (await external_tickets({ page })).length === 2; page++);', false],
    ['await Promise.all([3, 2, 1].map((page) => external_tickets.raw({ page })))', false],
    ['await external_tickets(); await external_tickets.all()', false],
  ]) {
    const { success, warnings = [] } = await runProgram({ tools }, code)
    assert.deepEqual(
      [success, /next page.*external_tickets\.all\(input\)/.test(warnings.join())],
      [true, isWarned],
      code,
    )
  }
})
