/** The oldest that we support. */
const MAJOR = 20

/** The `skip` of slow tests whose outcome does not depend on the version of Node. */
export const unlessOnOneNode =
  parseInt(process.versions.node) !== MAJOR &&
  !process.env.CODEMODE_TEST_ALL &&
  `it runs on Node ${MAJOR} only, unless CODEMODE_TEST_ALL is set`
