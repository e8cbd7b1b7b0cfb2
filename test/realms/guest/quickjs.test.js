import { guestSuite } from './suite.js'

guestSuite('quickjs', {
  'a tool called from several places': { errorColumn: 22 },
  'a tool called through an alias': { errorColumn: 11 },
  'a column after a rewritten cast': { errorColumn: 37 },
  'an undeclared variable': { errorMatch: "^'items' is not defined$" },
  'the last match': { result: [null, null], warningsMatch: ['no RegExp\\.\\$1', 'no RegExp\\.lastMatch'] },
})
