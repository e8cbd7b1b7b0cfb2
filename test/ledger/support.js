import { createCodeMode } from 'codemode-isolate'

/** `trouble` may throw, or give a reply, in place of paying. */
export function bank(trouble = () => {}, { config, ...fields } = {}) {
  const paid = []
  const pay = { ...fields, execute: async (args) => (await trouble(args)) ?? (paid.push(args.order), args) }
  const mode = createCodeMode({ tools: { pay, getEcho: { execute: (args) => args } }, ...config })
  return { paid, mode, run: (code, input) => mode.tool.execute({ code, ...input }) }
}

/** The inputs with which a stop offers to go on. */
export const offersOf = ({ error }) =>
  [...error.message.matchAll(/^- .*: (\{.*\})$/gm)].map(([, json]) => JSON.parse(json))

export const ORDERS = ['Ann', 'Bob', 'Cy'].map((name, at) => ({
  id: `ord_${1117 * (at + 1)}`,
  name,
  email: `${name}@example.com`,
  phone: `+1555010011${at}`,
  cents: 1250 * (at + 1),
}))
