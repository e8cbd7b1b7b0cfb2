// What a model's program can do with saved ones, and how a saved one gets its input.
import type { Builtin } from '../tools/builtin.js'
import { type LoadedProgram, READ_INPUT } from '../base/programs.js'
import type { Catalog } from '../core/catalog.js'
import type { Call } from '../run/call.js'
import type { CallScope } from '../tools/host-tool.js'
import { defaultsFor } from './input.js'
import { type Library, toolsMissingFrom } from './library.js'

const catalogOf = (scope: CallScope): Catalog => (scope as Call).run.plan.catalog

export const INPUT_BUILTIN: Builtin = {
  name: READ_INPUT,
  input: { type: 'object' },
  gather: () => ({}),
  // In an object, as a text that starts with "Error:" or holds JSON would not arrive as it is.
  run: (_input, scope) => ({ input: (scope as Call).caller.program?.input }),
}

export function programBuiltins(library: Library): Builtin[] {
  return [
    {
      name: 'listPrograms',
      input: { type: 'object' },
      gather: () => ({}),
      run: async (_input, scope) =>
        (await library.list(scope.conversation))
          .filter((program) => toolsMissingFrom(catalogOf(scope), program).length === 0)
          .map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    },
    {
      name: 'runProgram',
      input: { type: 'object', properties: { name: { type: 'string' }, input: {} }, required: ['name'] },
      gather: (name, input) => ({ name, input }),
      // The reply does not repeat the input, which would then pass for text that a trusted tool had given.
      async run(given, scope): Promise<LoadedProgram> {
        const { name, input = {} } = given as { name: string; input?: unknown }
        const program = await library.open(scope.conversation, name, input, catalogOf(scope))
        const { code, facts } = await library.prepare(program.code)
        if (facts.error)
          throw new SyntaxError(
            `The program ${JSON.stringify(name)} no longer parses: ${facts.error.message}`,
          )
        return {
          code,
          functions: catalogOf(scope)
            .tools.filter(({ id }) => program.tools.includes(id))
            .map((tool) => tool.name),
          dynamic: facts.dynamic === true,
          defaults: defaultsFor(program.inputSchema, input),
        }
      },
    },
  ]
}
