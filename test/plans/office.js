// The tools of a small company, for the programs of programs.txt. As in real catalogs, only some declare their output.
import { z } from 'zod'

const row = (fields) => ({ outputSchema: z.object(fields) })
const text = z.string()

export function createOffice() {
  const made = []
  const invoices = [1, 2, 3, 4].map((n) => ({
    id: `inv_${n}`,
    customerId: `cus_${n}`,
    amount: n * 1250,
    status: n === 2 ? 'paid' : 'overdue',
    daysLate: n * 12,
  }))
  const people = [1, 2, 3, 4].map((n) => ({
    id: `cus_${n}`,
    name: `Person ${n}`,
    email: `p${n}@example.com`,
    tier: n % 2 ? 'gold' : 'basic',
  }))
  const tickets = [1, 2, 3].map((n) => ({
    id: 700 + n,
    title: `Problem ${n}`,
    customerId: `cus_${n}`,
    priority: n === 1 ? 'high' : 'low',
  }))
  const stock = [1, 2, 3].map((n) => ({
    sku: `SKU-${n}`,
    onHand: n * 4,
    minimum: 10,
    supplier: n === 3 ? 'birch' : 'acme',
  }))
  const read = (execute, more) => ({ execute, ...more })
  const write = (name, reply, more) => ({
    [name]: { ...more, execute: (input) => reply(input, made.push({ tool: name, input })) },
  })
  const tools = {
    listInvoices: read(({ status }) => invoices.filter((each) => !status || each.status === status)),
    listCustomers: read(() => people),
    getCustomer: read(({ id }) => people.find((each) => each.id === id)),
    listTickets: read(() => tickets),
    listStock: read(() => stock),
    getReport: read(() => 'email,amount\np1@example.com,10.50\np2@example.com,20\n'),
    getJob: read(({ id }) => ({ id, status: 'done', url: `https://files.example/${id}` })),
    getPayment: read(({ id }) => ({ id, status: 'succeeded', fee: 30 })),
    ...write(
      'createCreditNote',
      ({ amount }, n) => ({ id: `cn_${n}`, number: `CN-${1000 + n}`, amount }),
      row({ id: text, number: text, amount: z.number() }),
    ),
    ...write('applyCredit', () => ({ ok: true })),
    ...write('sendEmail', (_, n) => ({ messageId: `msg_${n}` })),
    ...write('postMessage', (_, n) => ({ ok: true, ts: `17.${n}` })),
    ...write('refund', ({ amount }, n) => ({ id: `re_${n}`, status: 'succeeded', amount })),
    ...write(
      'charge',
      (_, n) => ({ id: `ch_${n}`, status: 'succeeded' }),
      row({ id: text, status: z.enum(['pending', 'succeeded', 'failed']) }),
    ),
    ...write('updateInvoice', (input) => input),
    ...write('updateCustomer', (input) => input),
    ...write('createIssue', (_, n) => ({ number: n, html_url: `https://git.example/issues/${n}` })),
    ...write('addComment', (_, n) => ({ id: n })),
    ...write('closeTicket', () => undefined),
    ...write('createOrder', ({ lines = [] }, n) => ({
      data: { id: `po_${n}`, total: 99, lines: lines.map((line, at) => ({ ...line, id: `li_${n}_${at}` })) },
    })),
    ...write('addLine', (_, n) => ({ id: `li_${n}` })),
    ...write('submitOrder', () => 'Submitted'),
    ...write('createUser', (_, n) => JSON.stringify({ userId: n, login: `user${n}` })),
    ...write('addToGroup', () => ({ success: true })),
    ...write('createFolder', (_, n) => `fld_${n}`),
    ...write('uploadFile', (_, n) => ({ id: `file_${n}`, link: `https://files.example/${n}` })),
    ...write(
      'createEvent',
      (_, n) => ({ id: `ev_${n}`, joinUrl: `https://meet.example/${n}` }),
      row({ id: text, joinUrl: text }),
    ),
    ...write('startExport', (_, n) => ({ jobId: `job_${n}` })),
    ...write(
      'createShipment',
      (_, n) => ({ id: n, parcels: [{ tracking: `TR${n}` }] }),
      row({ id: z.number(), parcels: z.array(z.object({ tracking: text })) }),
    ),
  }
  return { tools, made }
}
