// The named types of a whole catalog. Text refers to them by placeholder until all are known, because only
// then can equal ones be merged and different ones be given different names.
import { globalTypeNames } from '../../embedded/global-names.js'
import { docComment } from './comments.js'
import { type TypeText, UNKNOWN } from './type-text.js'

/** Comments and literals never hold a NUL. */
const PLACEHOLDER = /\0(\d+)\0/g
/** A difference travels one reference a round. Past this, merging is not worth its time. */
const MAX_MERGE_ROUNDS = 64

let globalNames: Set<string> | undefined

function placeholder(index: number): string {
  return `\0${index}\0`
}

export function mentionsNamedType(type: TypeText): boolean {
  return type.text.includes('\0')
}

function typeNameOf(label: string): string {
  const words = label.match(/[A-Za-z0-9]+/g) ?? []
  const joined = words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join('')
  const name = /^[A-Z]/.test(joined) ? joined : `Type${joined}`
  globalNames ??= new Set(globalTypeNames.split(' '))
  return globalNames.has(name) ? `${name}Type` : name
}

/** Gives equal keys equal numbers, counting from 0 in order of appearance. */
function classify(keys: readonly string[]): { classes: number[]; count: number } {
  const numbers = new Map<string, number>()
  const classes = keys.map((key) => numbers.get(key) ?? numbers.set(key, numbers.size).size - 1)
  return { classes, count: numbers.size }
}

export class NamedTypes {
  private readonly types: { label: string; body: TypeText }[] = []

  /** Returns a reference to a new type, and the means to give its body later. */
  declare(label: string): { reference: TypeText; define(body: TypeText): void } {
    const type = { label, body: UNKNOWN }
    const index = this.types.push(type) - 1
    return {
      reference: { text: placeholder(index), notes: [], exposed: [index] },
      define: (body) => (type.body = body),
    }
  }

  /** The types' declarations and then `users`, with every name filled in. */
  print(users: readonly string[]): string[] {
    if (this.types.length === 0) return [...users]
    this.breakBareCycles()
    const classes = this.classesOfEqualTypes()
    const names: string[] = []
    const uses = new Map<string, number>()
    const declarations: string[] = []
    this.types.forEach(({ label, body }, index) => {
      if (classes[index]! < names.length) return
      const base = typeNameOf(label)
      const use = (uses.get(base) ?? 0) + 1
      uses.set(base, use)
      // No base name holds an underscore, so a numbered name is always free.
      const name = use > 1 || globalNames?.has(base) ? `${base}_${use}` : base
      names.push(name)
      declarations.push(`${docComment(body.notes, '\n')}type ${name} = ${body.text};`)
    })
    return [...declarations, ...users].map((text) =>
      text.replace(PLACEHOLDER, (_, index: string) => names[classes[Number(index)]!]!),
    )
  }

  /** Types are equal when their text is, and so are the types that they refer to. */
  private classesOfEqualTypes(): number[] {
    const referred = this.types.map(({ body }) =>
      [...body.text.matchAll(PLACEHOLDER)].map((m) => Number(m[1])),
    )
    let current = classify(
      this.types.map(({ label, body }) =>
        [label, body.text.replace(PLACEHOLDER, '\0'), ...body.notes].join('\n'),
      ),
    )
    for (let round = 0; round < MAX_MERGE_ROUNDS; round++) {
      const { classes, count } = current
      current = classify(referred.map((others, index) => [index, ...others].map((i) => classes[i]).join()))
      if (current.count === count) return classes
    }
    return this.types.map((_, index) => index)
  }

  /** `type A = A | string` does not compile, and the reference in it constrains nothing. */
  private breakBareCycles(): void {
    const state = new Map<number, 'open' | 'done'>()
    const stack = this.types.map((_, index) => ({ index, next: 0 }))
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const type = this.types[top.index]!
      const target = state.get(top.index) === 'done' ? undefined : type.body.exposed[top.next++]
      state.set(top.index, target === undefined ? 'done' : 'open')
      if (target === undefined) stack.pop()
      else if (!state.has(target)) stack.push({ index: target, next: 0 })
      else if (state.get(target) === 'open') {
        type.body = { ...type.body, text: type.body.text.replaceAll(placeholder(target), UNKNOWN.text) }
      }
    }
  }
}
