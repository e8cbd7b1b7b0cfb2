// The entry `codemode-isolate/e2b`. The SDK is loaded when the first VM starts.
export { E2BSandbox, type E2BSandboxOptions } from './engines/sandbox/providers/e2b.js'
export { E2BCodeModeTransport, type E2BCodeModeTransportOptions } from './engines/sandbox/e2b-transport.js'
