import { test } from 'node:test'
import { assertSoaks, needsProc, oneHelper } from './support.js'

test('the process transport loses no answer and leaks nothing', needsProc, (t) => assertSoaks(t, oneHelper()))
