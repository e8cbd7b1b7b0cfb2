import { checksSuite } from './suite.js'

checksSuite('stdio')
