import { runawaySuite } from './suite.js'

runawaySuite('process')
