import { checksSuite } from './suite.js'

checksSuite('quickjs')
