// The declarations that a model is shown, and the real compiler's word on them.
import { createCodeMode } from 'codemode-isolate'
import ts from 'typescript'

/** @param {import('codemode-isolate').ToolsInput} tools */
export function declarationsOf(tools) {
  const { instructions } = createCodeMode({ tools, discovery: 'inline' })
  const block = instructions.split(/^```.*\n?/m).find((text) => /^declare function external_/m.test(text))
  if (!block) throw new Error('The instructions have no declarations')
  return block
}

/** @param {string[]} texts Each is a module of its own. */
export function typeErrorsOf(texts) {
  const options = { strict: true, noEmit: true, skipLibCheck: true, types: [], lib: ['lib.es2020.d.ts'] }
  const files = new Map(texts.map((text, index) => [`tools-${index}.ts`, `${text}\nexport {}`]))
  const host = ts.createCompilerHost(options)
  host.readFile = (file) => files.get(file) ?? ts.sys.readFile(file)
  const program = ts.createProgram([...files.keys()], options, host)
  return ts.getPreEmitDiagnostics(program).map((error) => ts.formatDiagnostic(error, host))
}
