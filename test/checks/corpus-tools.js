// The tools that the labelled programs call: a made-up shop, and the real catalogs with made-up replies.
import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { CATALOG_NAMES, withoutCatalogs } from '../support/catalogs.js'

const object = (properties, required = []) => ({ type: 'object', properties, required })
const [string, number, boolean] = ['string', 'number', 'boolean'].map((type) => ({ type }))
const read = (execute, inputSchema) => ({ readOnly: true, execute, inputSchema })

// prettier-ignore
const customers = [
  { id: 'c1', firstName: 'Ada', lastName: 'Lo', email: 'ada@shop.example', isActive: true, tags: ['vip'], address: { city: 'Oslo', zip: '0150' }, createdAt: '2024-01-05T10:00:00Z' },
  { id: 'c2', firstName: 'Bo', lastName: 'Li', email: 'bo@shop.example', isActive: false, tags: [], address: null, createdAt: '2024-03-09T10:00:00Z', phone: '555' },
]
// prettier-ignore
const orders = [
  { id: 1, customerId: 'c1', status: 'paid', totalCents: 1200, placedAt: '2025-02-01T09:00:00Z', lines: [{ sku: 'A-1', quantity: 2, unitPrice: 600 }] },
  { id: 2, customerId: 'c2', status: 'open', totalCents: 300, placedAt: '2025-02-02T23:30:00Z', lines: [{ sku: 'B-2', quantity: 1, unitPrice: 300 }], coupon: 'X' },
  { id: 3, customerId: 'c1', status: 'paid', totalCents: 900, placedAt: '2025-02-03T12:00:00Z', lines: [] },
]
const invoice = z.object({
  id: z.string(),
  state: z.enum(['draft', 'sent', 'canceled']),
  amountDue: z.number(),
  dueDate: z.string(),
  memo: z.string().optional(),
  payer: z.object({ name: z.string() }),
})

// prettier-ignore
const shop = {
  customers: read(() => customers),
  customer: read(({ id }) => customers.find((c) => c.id === id) ?? Promise.reject(new Error(`no customer ${id}`)), object({ id: string }, ['id'])),
  orders: read(() => ({ orders, count: 3, hasMore: false }), object({ status: string, customerId: string, pageSize: number, cursor: string })),
  shipments: read(() => [{ id: 1, orderId: 1, tracking: { state: 'delayed', carrier: 'ups' } }, { id: 2, orderId: 3, tracking: { state: 'sent', carrier: 'dhl' } }]),
  events: read(() => [{ type: 'view', page: '/a', at: 1 }, { type: 'purchase', amount: 5, at: 2 }]),
  stock: read(() => ({ 'A-1': { onHand: 4, reserved: 1 }, 'B-2': { onHand: 0, reserved: 0 } })),
  rates: read(() => ({ base: 'USD', rates: { EUR: 0.9, NOK: 10 } })),
  folder: read(() => ({ name: 'root', children: [{ name: 'a', size: 3 }, { name: 'd', children: [{ name: 'b', size: 4 }] }] })),
  nothing: read(() => ({ results: [] })),
  export: read(() => 'sku,qty\r\nA-1,2\r\nB-2,5\r\n'),
  settings: read(() => ({ text: '{"theme":"dark","limit":3}' })),
  logs: read(() => [{ level: 'error', message: 'x is undefined' }, { level: 'info', message: 'ratio NaN' }]),
  invoices: { ...read(() => ({ invoices: [{ id: 'i1', state: 'sent', amountDue: 40, dueDate: '2025-03-01', payer: { name: 'Ada' } }, { id: 'i2', state: 'canceled', amountDue: 5, dueDate: '2025-01-01', payer: { name: 'Bo' } }] }), z.object({ state: invoice.shape.state.optional(), maxResults: z.number().optional() })), outputSchema: z.object({ invoices: z.array(invoice) }) },
  mail: { inputSchema: object({ to: string, subject: string, body: string, replyTo: string }, ['to', 'body']), execute: () => ({ ok: true, messageId: 'm1' }) },
  refund: { inputSchema: z.object({ orderId: z.number(), amountCents: z.number().optional(), reason: z.string().optional(), notifyCustomer: z.boolean().optional() }), execute: () => ({ success: true, refundId: 'r1' }) },
  edit: { inputSchema: object({ path: string, edits: { type: 'array', items: object({ oldText: string, newText: string, replaceAll: boolean }) }, dryRun: boolean }, ['path']), execute: () => 'edited' },
  ticket: { inputSchema: object({ title: string, metadata: { type: 'object' }, options: object({ dueDate: string, priority: number }) }, ['title']), execute: () => ({ ticket: { key: 'T-1' } }) },
  note: { execute: () => undefined },
}

const user = { login: 'octo', id: 7 }
// prettier-ignore
const issues = [
  { number: 1, title: 'Crash', state: 'open', body: 'It broke', user, labels: [{ name: 'bug' }], assignees: [], comments: 2, created_at: '2025-01-01T00:00:00Z', html_url: 'https://git.example/1', milestone: null },
  { number: 2, title: 'Docs', state: 'open', body: null, user, labels: [], assignees: [user], comments: 0, created_at: '2025-02-01T00:00:00Z', html_url: 'https://git.example/2', milestone: null },
]
// prettier-ignore
const page = { object: 'page', id: 'p1', url: 'https://notes.example/p1', last_edited_time: '2025-01-01', properties: { Name: { type: 'title', title: [{ plain_text: 'Plan' }] }, Status: { type: 'select', select: { name: 'Done' } }, 'Due date': { type: 'date', date: null } } }
const list = (results) => ({ object: 'list', results, has_more: false, next_cursor: null })
// prettier-ignore
const REPLIES = {
  get_me: { login: 'octo', id: 7, details: { name: 'Octo', public_repos: 2 } },
  list_issues: { issues, totalCount: 2, pageInfo: { hasNextPage: false, endCursor: 'e' } },
  search_issues: { total_count: 2, incomplete_results: false, items: issues },
  issue_read: issues[0],
  list_pull_requests: [{ number: 5, title: 'Fix', draft: false, user, head: { ref: 'fix', sha: 'abc' }, base: { ref: 'main', sha: 'def' }, merged_at: null, updated_at: '2025-02-01T00:00:00Z' }],
  list_commits: [{ sha: 'abcdef123', commit: { message: 'Fix it\n\nWhy', author: { name: 'Octo', date: '2025-02-01T00:00:00Z' } }, author: user }],
  list_branches: [{ name: 'main', sha: 'def', protected: true }, { name: 'fix', sha: 'abc', protected: false }],
  search_repositories: { total_count: 1, items: [{ full_name: 'o/r', stargazers_count: 9, language: 'C' }] },
  get_latest_release: { tag_name: 'v1.2.0', published_at: '2025-01-01', assets: [] },
  get_file_contents: 'if (x === undefined) return\n',
  create_issue: { id: '9', url: 'https://git.example/9' },
  'API-post-search': list([page]),
  'API-query-data-source': list([page]),
  'API-retrieve-a-page': page,
  'API-get-users': list([{ id: 'u1', name: 'Ada', type: 'person', person: { email: 'ada@shop.example' } }]),
  'API-get-block-children': list([{ id: 'b1', type: 'paragraph', has_children: false, paragraph: { rich_text: [{ plain_text: 'Hi' }] } }]),
}

function catalogTools(catalog) {
  const listed = JSON.parse(
    readFileSync(new URL(`../../../shared/catalogs/${catalog}.json`, import.meta.url)),
  )
  const otherwise =
    catalog === 'playwright' ? '### Page\n- Page Title: Shop\n- button "Buy" [ref=e2]' : { id: 'x1' }
  return listed.map(({ name, inputSchema, annotations }) => [
    name,
    { inputSchema, readOnly: annotations?.readOnlyHint === true, execute: () => REPLIES[name] ?? otherwise },
  ])
}

export const tools = {
  ...shop,
  ...Object.fromEntries(withoutCatalogs ? [] : CATALOG_NAMES.flatMap(catalogTools)),
}
