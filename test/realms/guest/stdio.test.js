import { guestSuite } from './suite.js'

guestSuite('stdio', {
  'fetch through globalThis': 'a sandbox has fetch',
  'crypto.createHash': "a sandbox has Node's crypto",
})
