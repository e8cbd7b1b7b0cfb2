import { runawaySuite } from './suite.js'

runawaySuite('isolate')
