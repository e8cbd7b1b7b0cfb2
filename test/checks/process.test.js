import { checksSuite } from './suite.js'

checksSuite('process')
