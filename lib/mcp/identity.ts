// How this package introduces itself. It loads no MCP code, since `--version` uses it too.
import { createRequire } from 'node:module'

const { name, version } = createRequire(import.meta.url)('../../package.json') as {
  name: string
  version: string
}

export const IDENTITY = { name, version }
