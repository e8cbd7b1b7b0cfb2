// The threads on which TypeScript runs. All code modes of a process share them.
import { nodeBuiltin } from '../base/node-builtin.js'
import { runtimeRequire } from '../base/running-file.js'
import { ThreadPool } from '../base/thread-pool.js'
import type { TypeCheckAnswer, TypeCheckRequest } from '../realms/type-check/contract.js'
import type { CompilerThreads } from './type-check.js'

/** The second is TypeScript 6 under a name that leaves a project its own version. */
const PACKAGES = ['typescript', '@typescript/typescript6']
/** Before 5.4 the checker's API lacks what we ask it, and 7 has another. */
const USABLE_VERSION = /^(?:5\.(?:[4-9]|\d\d)|6\.)/

const WARM_UP: TypeCheckRequest = {
  program: 'const { rows } = await external_a({ id: "1" }); return rows.map((row) => row.nam)',
  declarations: 'declare function external_a(input: { id: number }): Promise<{ rows: { name: string }[] }>',
  tools: { external_a: { refusedKeys: 'respelt', refusedInnerKeys: 'respelt', takesDigits: false } },
}

const SOURCE = `
  const { parentPort, workerData: { script, compiler, warmUp } } = require('node:worker_threads')
  const check = require('node:vm').runInThisContext(script)(require(compiler))
  parentPort.on('message', (request) => parentPort.postMessage(check(request)))
  parentPort.postMessage(check(warmUp))`

let pool: Promise<ThreadPool<TypeCheckRequest, TypeCheckAnswer>> | undefined

/** Beside this package, or else beside the application, as under `npx`. */
function findCompiler(owner: string): string {
  let unusable = ''
  for (const find of [runtimeRequire(), nodeBuiltin!('node:module').createRequire(`${process.cwd()}/`)]) {
    for (const name of PACKAGES) {
      try {
        const { version } = find(`${name}/package.json`) as { version: string }
        if (USABLE_VERSION.test(version)) return find.resolve(name)
        unusable = `, and found ${version}`
      } catch {
        // Not installed there.
      }
    }
  }
  throw new Error(
    `${owner}: the type check needs TypeScript 5.4 to 6${unusable}. Run: npm install ${unusable ? PACKAGES[1] : 'typescript@6'}`,
  )
}

async function startPool(compiler: string): NonNullable<typeof pool> {
  const { typeCheck } = await import('../embedded/type-check.js')
  const started = new ThreadPool<TypeCheckRequest, TypeCheckAnswer>({
    source: SOURCE,
    workerData: { script: typeCheck, compiler, warmUp: WARM_UP },
    // A usual program takes some tens of milliseconds, and another thread about a second to start.
    stuckAfterMs: 1000,
    maxJobMs: 5000,
    maxThreads: 2,
    maxHeapMb: 768,
  })
  started.warmUp()
  return started
}

/** Throws when there is no compiler. */
export function compilerThreads(owner: string): CompilerThreads {
  const started = (pool ??= startPool(findCompiler(owner)))
  started.catch(() => {}) // Each check reports it.
  return async (request, signal) => (await started).run(request, signal)
}
