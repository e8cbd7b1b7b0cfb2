// The entry `codemode-isolate/store-conformance`: the tests that a store must pass, for any test runner.
export { storeConformance, type StoreCheck } from './stores/conformance/suite.js'
