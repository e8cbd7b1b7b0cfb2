// What the tests of plans share.
import assert from 'node:assert/strict'

export const each = (pending, decision) => Object.fromEntries(pending.map(({ callId }) => [callId, decision]))

export const decideAll = (mode, { runId, pending }, decision) => mode.resume(runId, each(pending, decision))

/** Makes a credit note, applies it and mails its number, for each invoice. */
export const CHAINS = `for (const invoice of await external_listInvoices({})) {
  const note = await external_createNote({ invoice: invoice.id, amount: invoice.amount })
  await external_applyNote({ invoice: invoice.id, note: note.id })
  await external_sendMail({ invoice: invoice.id, text: \`Your note is \${note.number}\` })
}
return 'done'`

/** The tools of `CHAINS`. `log` gets a line for each write. */
export function chainTools(invoices, log) {
  const write = (name, reply) => ({
    execute: (input) => (log(`${name} ${JSON.stringify(input)}`), reply?.(input)),
  })
  return {
    listInvoices: { execute: () => invoices },
    createNote: write('create', ({ invoice }) => ({ id: 5000 + invoice, number: `CN-${invoice}` })),
    applyNote: write('apply'),
    sendMail: write('mail'),
  }
}

export const invoicesUpTo = (count) =>
  Array.from({ length: count }, (_, at) => ({ id: at + 1, amount: 10.1 }))

export function assertChains(lines, invoices) {
  const chainOf = ({ id, amount }) => [
    `create {"invoice":${id},"amount":${amount}}`,
    `apply {"invoice":${id},"note":${5000 + id}}`,
    `mail {"invoice":${id},"text":"Your note is CN-${id}"}`,
  ]
  assert.deepEqual(lines, invoices.flatMap(chainOf))
}
