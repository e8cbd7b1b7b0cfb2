// Runs the labelled programs, and sorts them by what the checks made of them.
import { createCodeMode } from 'codemode-isolate'
import { withoutCatalogs } from '../support/catalogs.js'
import { programsOf, tools } from './corpus-tools.js'

export async function score(checks, includes = () => true) {
  const { tool } = createCodeMode({ tools, checks })
  async function outcomesOf(file) {
    const programs = programsOf(file).filter(
      (each) => includes(each) && !(withoutCatalogs && each.needsCatalogs),
    )
    for (const program of programs) {
      const { success, error, warnings = [] } = await tool.execute({ code: program.code })
      Object.assign(program, { success, said: [error?.message ?? [], warnings].flat().join('\n') })
    }
    return programs
  }
  const wrong = await outcomesOf('wrong-programs.txt')
  const sound = await outcomesOf('sound-programs.txt')
  return {
    wrong,
    sound,
    missed: wrong.filter(({ expected, said }) => !expected.test(said)),
    refused: sound.filter(({ success }) => !success),
    warned: sound.filter(({ success, said }) => success && said !== ''),
  }
}
