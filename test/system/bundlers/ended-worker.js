// A worker is ended after a run that took much memory, so the second program needs another.
import { createCodeMode } from 'codemode-isolate/quickjs'

const { tool } = createCodeMode({ tools: {} })
for (const code of ['return new Uint8Array(6e7).length', 'return 2'])
  console.log((await tool.execute({ code })).result)
