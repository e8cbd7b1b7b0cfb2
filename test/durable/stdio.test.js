import { describeOn } from '../support/transports.js'
import { durableTests } from './suite.js'
import { valueTests } from './values.js'

describeOn('stdio', 'durable runs', (on) => {
  durableTests(on, { recordsChance: true, programs: 1 })
  valueTests(on)
})
