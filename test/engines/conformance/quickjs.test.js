import { QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { conformanceSuite } from './suite.js'

conformanceSuite({
  name: 'QuickJS',
  createTransport: () => new QuickJsCodeModeTransport(),
})
