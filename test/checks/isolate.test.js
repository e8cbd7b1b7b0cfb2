import { checksSuite } from './suite.js'

checksSuite('isolate')
