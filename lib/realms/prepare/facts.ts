// Collects, during the one walk over a program, how it may reach its tools.
import type { ProgramFacts } from './contract.js'

export class ToolUse {
  dynamic = false
  private readonly names = new Set<string>()
  private probed: Set<string> | undefined

  variable(name: string): void {
    switch (name) {
      case 'globalThis':
      case 'global':
      case 'self':
      case 'window':
      case 'eval':
      case 'Function':
      case 'runProgram':
        this.dynamic = true
        break
      default:
        if (mayNameTool(name)) this.names.add(name)
    }
  }

  /** A function's `constructor` compiles code, and a stack trace's frames give away their receivers. */
  property(name: string): void {
    if (name === 'constructor' || name === 'prepareStackTrace') this.dynamic = true
  }

  probe(name: string): void {
    if (mayNameTool(name)) (this.probed ??= new Set()).add(name)
  }

  toFacts(): ProgramFacts {
    const facts: ProgramFacts = { names: [...this.names] }
    if (this.probed) facts.probed = [...this.probed]
    if (this.dynamic) facts.dynamic = true
    return facts
  }
}

function mayNameTool(name: string): boolean {
  return name.startsWith('external_')
}
