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
