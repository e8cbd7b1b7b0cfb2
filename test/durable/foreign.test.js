import { describe } from 'node:test'
import { durableTests } from './suite.js'

const AsyncFunction = (async () => {}).constructor

/** The least that Mastra's contract asks for. */
const transport = {
  requiresSandbox: false,
  async run({ program, toolIds, dispatch }) {
    const functions = toolIds.map((id) => (args) => dispatch(id, args))
    try {
      const result = await new AsyncFunction(...toolIds.map((id) => `external_${id}`), program)(...functions)
      return { success: true, result }
    } catch (thrown) {
      return { success: false, error: { name: thrown.name, message: thrown.message ?? String(thrown) } }
    }
  },
}

describe('durable runs: a foreign transport', () =>
  durableTests({ transport }, { recordsChance: false, programs: 5 }))
