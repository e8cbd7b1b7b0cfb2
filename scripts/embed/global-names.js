// The type names that TypeScript's own libraries declare. A schema's named type must not redeclare one.
import { readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const DECLARED = /^(?:declare )?(?:abstract )?(?:interface|type|class|namespace) ([A-Z]\w*)/gm
const NODE_ONLY = [
  'AllowSharedBuffer',
  'Buffer',
  'BufferConstructor',
  'BufferEncoding',
  'NodeModule',
  'NodeRequire',
]

export default function globalNames() {
  const folder = dirname(createRequire(import.meta.url).resolve('typescript'))
  const names = new Set(NODE_ONLY)
  for (const file of readdirSync(folder).filter((name) => /^lib\..*\.d\.ts$/.test(name))) {
    for (const [, name] of readFileSync(join(folder, file), 'utf8').matchAll(DECLARED))
      names.add(String(name))
  }
  return { globalTypeNames: [...names].sort().join(' ') }
}
