// The function around a program, and the few helpers that rewritten code calls.
import { WRAPPER_HEAD } from './contract.js'

/** Evaluated outside the program's scope, so that its own `Object` or `Error` cannot get in the way. */
const HELPERS = {
  Error: 'Error',
  reject: 'async(error)=>{throw error}',
  enumMember: '(target,key,value)=>{target[key]=value;if(typeof value!="string")target[value]=key}',
  exportVariable:
    '(target,key,get,set)=>Object.defineProperty(target,key,{get,set,enumerable:true,configurable:true})',
  callIfFunction: '(value)=>typeof value=="function"?value():value',
  firstDefined: 'async(first,second)=>(first=await first)===undefined?second:first',
  process: '{exit(){}}',
  call: 'undefined',
  chain: 'undefined',
  exported: 'undefined',
}

export class Wrapper {
  /** An expression to return once the program's last statement has run. */
  result: string | undefined
  private prefix: string | undefined
  private used: Map<string, string> | undefined

  constructor(private readonly source: string) {}

  /** An identifier that the program does not contain. */
  unique(name: string): string {
    if (this.prefix === undefined) {
      const taken = new Set(this.source.match(/\$\d+\$/g))
      let number = 0
      while (taken.has(`$${number}$`)) number++
      this.prefix = `_$${number}$`
    }
    return this.prefix + name
  }

  /** The identifier under which the program reaches a helper. */
  helper(name: keyof typeof HELPERS): string {
    const identifier = this.unique(name)
    ;(this.used ??= new Map()).set(identifier, `${identifier}=${HELPERS[name]}`)
    return identifier
  }

  around(body: string): string {
    const program = `${WRAPPER_HEAD}${body}\n${this.result ? `;return ${this.result}` : ''}})`
    // A declaration leaves the script's value as it is, and back here it moves no column.
    return this.used ? `${program};let ${[...this.used.values()].join()}` : program
  }
}
