import { runawaySuite } from './suite.js'

runawaySuite('quickjs')
