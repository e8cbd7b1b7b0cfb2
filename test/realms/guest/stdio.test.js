import { guestSuite } from './suite.js'

guestSuite('stdio', {
  'fetch through globalThis': 'a sandbox has fetch',
  'crypto.subtle': "a sandbox has Node's crypto",
})
