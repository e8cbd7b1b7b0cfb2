// Joins saved programs to a code mode: what `mode.programs` does with a context.
import type { Entry } from '../adapters/shared/entry.js'
import { checkOptionNames, wrongOption } from '../base/options.js'
import { checkName, type Programs, shownProgram } from '../programs/programs.js'
import type { Schedules } from '../programs/schedules.js'
import { SHARED } from '../programs/shelf.js'
import type { CodeModePrograms } from '../programs/types.js'

/** `schedules` is undefined without `jobs`. */
export function programControls(
  programs: Programs,
  schedules: Schedules | undefined,
  { callerOf }: Entry,
): CodeModePrograms {
  const { library } = programs

  /** Where `conversation` needs a context, a call without one is about the shared programs alone. */
  function conversationOf(context: object | undefined): string | undefined {
    try {
      return callerOf(context).conversation
    } catch (thrown) {
      if (context !== undefined) throw thrown
      return undefined
    }
  }

  function schedulesFor(owner: string, name: unknown): Schedules {
    checkName(owner, name)
    if (schedules) return schedules
    throw new TypeError(`${owner} needs a code mode with \`jobs\`, whose onOutcome hears of each run`)
  }

  async function deleteOf(conversation: string, name: string): Promise<boolean> {
    const wasThere = await library.shelf.delete(conversation, name)
    if (wasThere) await schedules?.remove(name, conversation)
    return wasThere
  }

  return {
    save: (name, definition, context) => programs.save(name, definition, context),
    run: async (name, input, context, retry) => programs.run(name, input, callerOf(context), retry),
    async list(context) {
      const conversation = conversationOf(context)
      return Promise.all(
        (await library.list(conversation)).map(async (program) => {
          const schedule = await schedules?.get(program.name, conversation)
          return { ...shownProgram(program), ...(schedule && { schedule }) }
        }),
      )
    },
    async delete(name, context, options = {}) {
      checkName('programs.delete', name)
      checkOptionNames('programs.delete', options, ['shared'])
      if (options.shared !== undefined && typeof options.shared !== 'boolean')
        throw wrongOption('programs.delete', 'shared', 'a boolean', options.shared)
      if (options.shared === true) return deleteOf(SHARED, name)
      const conversation = conversationOf(context)
      if (conversation !== undefined && (await deleteOf(conversation, name))) return true
      // One user's request must not take a program from all the others.
      return context === undefined && options.shared === undefined && deleteOf(SHARED, name)
    },
    schedule: async (name, schedule, context) =>
      schedulesFor('programs.schedule', name).set(name, schedule, callerOf(context)),
    unschedule: async (name, context) =>
      schedulesFor('programs.unschedule', name).remove(name, callerOf(context).conversation),
  }
}
