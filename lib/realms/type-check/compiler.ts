// One program at a time on TypeScript, whose library files are parsed once.
import type TypeScript from 'typescript'

const PROGRAM_FILE = '/program.ts'
const DECLARATIONS_FILE = '/declarations.d.ts'

export type Compiler = typeof TypeScript

/** A program with its types. */
export interface Unit {
  ts: Compiler
  checker: TypeScript.TypeChecker
  file: TypeScript.SourceFile
  /** Every node of the file, each before its children. */
  nodes: TypeScript.Node[]
  /** Whether the symbol comes from the tools' declarations. */
  isDeclared(symbol: TypeScript.Symbol | undefined): boolean
}

export function openCompiler(ts: Compiler): (code: string, declarations: string) => Unit {
  const target = ts.ScriptTarget.ESNext
  const options = {
    target,
    lib: ['lib.esnext.d.ts'],
    types: [],
    strictNullChecks: true,
    noImplicitAny: true,
    libReplacement: false,
  }
  const host = ts.createCompilerHost(options)
  const libraries = new Map<string, TypeScript.SourceFile | undefined>()
  const parse = (name: string, text: string) => ts.createSourceFile(name, text, target, true)
  const readLibrary = host.getSourceFile.bind(host)
  let previous: TypeScript.Program | undefined

  return (code, declarations) => {
    const file = parse(PROGRAM_FILE, code)
    const declared = parse(DECLARATIONS_FILE, declarations)
    // A program's own `/// <reference>` and `import` must not reach the host's files.
    Object.assign(file, { referencedFiles: [], typeReferenceDirectives: [], libReferenceDirectives: [] })
    host.resolveModuleNameLiterals = (names) => names.map(() => ({ resolvedModule: undefined }))
    host.getSourceFile = (name, version) => {
      if (name === PROGRAM_FILE || name === DECLARATIONS_FILE) return name === PROGRAM_FILE ? file : declared
      if (!libraries.has(name)) libraries.set(name, readLibrary(name, version))
      return libraries.get(name)
    }
    previous = ts.createProgram([DECLARATIONS_FILE, PROGRAM_FILE], options, host, previous)
    const nodes: TypeScript.Node[] = []
    ts.forEachChild(file, function collect(node) {
      if (ts.isTypeNode(node)) return
      nodes.push(node)
      ts.forEachChild(node, collect)
    })
    const isDeclared: Unit['isDeclared'] = (symbol) =>
      symbol?.declarations?.some((each) => each.getSourceFile() === declared) ?? false
    return { ts, checker: previous.getTypeChecker(), file, nodes, isDeclared }
  }
}
