// How this package introduces itself. It loads no MCP code, since `--version` uses it too.
import { name, version } from '../../embedded/identity.js'

export const IDENTITY = { name, version }
