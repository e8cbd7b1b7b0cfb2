// `runProgram(name, input)`: loads a saved program as a recorded read, and runs it in this guest.
import { isObject } from '../../../base/objects.js'
import type { LoadedProgram } from '../../../base/programs.js'
import type { Kit } from '../kit.js'
import type { SavedPrograms } from '../module-types.js'
import { toPlain } from '../to-plain.js'

type Evaluate = (input: unknown, script: string) => () => Promise<unknown>

export default function programs(kit: Kit): SavedPrograms {
  // Its scope holds `input` and nothing else. The script's value is the program's function.
  const evaluate = new Function('input', 'return eval(arguments[1])') as Evaluate
  /** Those under way that can reach a tool without naming it. */
  const confined = new Set<{ name: string; functions: string[] }>()

  return {
    async run(load, name, given = {}) {
      const json = JSON.stringify(toPlain(kit, given, 'the input of runProgram')) as string | undefined
      const input: unknown = JSON.parse(json ?? '{}')
      const { code, functions, dynamic, defaults } = (await load([name, input])) as LoadedProgram
      const program = { name: String(name), functions }
      if (dynamic) confined.add(program)
      try {
        return await evaluate(isObject(input) ? { ...defaults, ...input } : input, code)()
      } finally {
        confined.delete(program)
      }
    },
    checkCall(calledAs) {
      if (confined.size === 0 || !calledAs.startsWith('external_')) return
      const called = calledAs.split('.')[0]!
      const programs = [...confined]
      if (programs.some(({ functions }) => functions.includes(called))) return
      const message = `${called} cannot be called while the saved program "${programs[0]!.name}" runs, which does not name it`
      throw Object.assign(new Error(message), { name: 'NotAllowedError' })
    },
  }
}
