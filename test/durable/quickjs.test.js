import { describeOn } from '../support/transports.js'
import { durableTests } from './suite.js'
import { valueTests } from './values.js'

describeOn('quickjs', 'durable runs', (on) => {
  durableTests(on, { recordsChance: true, programs: 3 })
  valueTests(on)
})
