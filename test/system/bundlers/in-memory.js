// A pause and a resume within one process.
import { createCodeMode, MemoryStore } from 'codemode-isolate'

const tools = { pay: { requireApproval: true, execute: () => 'paid' } }
const mode = createCodeMode({ tools, store: new MemoryStore() })
const { runId, pending } = await mode.tool.execute({ code: 'return external_pay()' })
console.log((await mode.resume(runId, { [pending[0].callId]: true })).result)
