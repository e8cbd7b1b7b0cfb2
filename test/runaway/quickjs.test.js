import { unlessOnOneNode } from '../support/one-node.js'
import { runawaySuite } from './suite.js'

runawaySuite('quickjs', { skip: unlessOnOneNode })
