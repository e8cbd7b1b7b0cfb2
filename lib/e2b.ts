// The entry `codemode-isolate/e2b`. The SDK is loaded when the first VM starts.
export { E2BSandbox, type E2BSandboxOptions } from './sandbox/e2b.js'
export { E2BCodeModeTransport, type E2BCodeModeTransportOptions } from './transports/e2b.js'
