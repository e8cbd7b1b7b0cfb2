import { describeOn } from '../support/transports.js'
import { testMistakes } from './mistakes.js'

export function checksSuite(name) {
  describeOn(name, 'checks', (opened) => {
    testMistakes(opened)
  })
}
