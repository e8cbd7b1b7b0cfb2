// The entry `codemode-isolate/e2b`. The SDK is loaded when the first VM starts.
export { E2BSandbox, type E2BSandboxOptions } from './sandboxes/e2b.js'
export { E2BCodeModeTransport, type E2BCodeModeTransportOptions } from './transports/stdio/e2b-transport.js'
