import { test } from 'node:test'
import { IsolatedVmCodeModeTransport } from 'codemode-isolate'
import { assertSoaks, memoryLimitMb, needsProc } from './support.js'

test('the isolate transport loses no answer and leaks nothing', needsProc, (t) =>
  assertSoaks(t, new IsolatedVmCodeModeTransport({ memoryLimitMb })),
)
