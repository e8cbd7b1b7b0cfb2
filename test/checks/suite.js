import { describeOn } from '../support/transports.js'
import { testLibraries } from './libraries.js'
import { testMistakes } from './mistakes.js'

export function checksSuite(name) {
  describeOn(name, 'checks', (opened) => {
    testMistakes(opened)
    testLibraries(opened)
  })
}
