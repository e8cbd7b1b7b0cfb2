// Sandboxes that are scripted here, and run nothing.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { StdioCodeModeTransport } from 'codemode-isolate'
import { FrameType } from '../../../dist/core/frames.js'
import { encodeFrame } from '../../../dist/realms/runner/protocol.js'
import { eventually, runOn } from '../../support/sandbox.js'

const transport = new StdioCodeModeTransport()
const never = () => new Promise(() => {})

/** `act` plays the runner, once its script has come. */
function scripted(act, overrides) {
  const sandbox = {
    spawns: 0,
    kills: 0,
    processes: {
      async spawn(command, { onStdout, onStderr }) {
        sandbox.spawns++
        const token = command.split(' ').at(-1)
        const send = (type, text = '', id = 0) => encodeFrame(token, { type, id, detail: 0, text }, onStdout)
        let exit
        let writes = 0
        const exited = new Promise((resolve) => (exit = (exitCode) => resolve({ exitCode })))
        return {
          async sendStdin() {
            setImmediate(
              writes++ === 0 ? () => act({ send, exit, onStdout, onStderr, token }) : () => exit(137),
            )
          },
          wait: () => exited,
          kill: async () => (sandbox.kills++, exit(137)),
          ...overrides,
        }
      },
    },
  }
  return sandbox
}

async function failureOf(sandbox, options) {
  const { success, error } = await runOn(transport, sandbox, 'return 1', options)
  assert.equal(success, false)
  return `${error.name}: ${error.message}`
}

test("frames that are the host's or the core's to send are refused", async () => {
  for (const type of ['HELPER_START', 'GATE_CALL', 'GATE_RESULT', 'EVENT_RESULT']) {
    const sandbox = scripted(({ send }) => send(FrameType[type], '{"success":true,"logs":[]}'))
    assert.match(await failureOf(sandbox), /^EngineError: .*which it may not send/, type)
  }
})

test('a call outside the allowlist, or with broken arguments, reaches no tool', async () => {
  const dispatched = []
  const sandbox = scripted(({ send }) => {
    send(FrameType.GUEST_CALL, 'external_other\n{}', 1)
    send(FrameType.GUEST_CALL, 'external_echo\n{', 1)
  })
  assert.match(await failureOf(sandbox, { dispatch: async (id) => dispatched.push(id) }), /^EngineError/)
  assert.deepEqual(dispatched, [])
})

test('a frame that claims a huge size is refused before it is held', async () => {
  const sandbox = scripted(({ onStdout, token }) => onStdout(`[[${token}]]4,0,0,4000000000,;`))
  assert.match(await failureOf(sandbox), /^EngineError: .*4000000000 bytes/)
})

test('more stray output than a string can hold, without a newline, is dropped', async () => {
  const sandbox = scripted(({ send, onStdout, onStderr, exit }) => {
    const chunk = 'x'.repeat(2 ** 20)
    for (let count = 0; count < 600; count++) onStdout(chunk)
    onStderr(chunk)
    send(FrameType.GUEST_RESULT, '1')
    exit(137)
  })
  assert.equal((await runOn(transport, sandbox, '')).result, 1)
})

test('a result that is delivered just after the exit still counts', async () => {
  const sandbox = scripted(({ send, exit }) => {
    exit(137)
    setImmediate(() => send(FrameType.GUEST_RESULT, '1'))
  })
  assert.equal((await runOn(transport, sandbox, '')).result, 1)
})

test("a sandbox's own failures are named", async () => {
  const fail = () => {
    throw new Error('out of order')
  }
  assert.match(
    await failureOf({ processes: { spawn: fail } }),
    /^EngineError: .*could not start.*out of order/,
  )
  assert.match(
    await failureOf({ ...scripted(), start: fail }),
    /^EngineError: .*could not start.*out of order/,
  )
  const lost = scripted(() => {}, { wait: async () => fail(), kill: fail })
  assert.match(await failureOf(lost), /^EngineError: .*connection.*lost: out of order/)
})

test('a sandbox that hangs does not keep the answer back, and a late process is killed', async () => {
  assert.match(await failureOf({ processes: { spawn: never } }, { timeout: 20 }), /^TimeoutError/)

  const late = scripted(() => {})
  let letThrough
  const gate = new Promise((resolve) => (letThrough = resolve))
  const slow = { processes: { spawn: (...args) => gate.then(() => late.processes.spawn(...args)) } }
  assert.match(await failureOf(slow, { timeout: 20 }), /^TimeoutError/)
  letThrough()
  await eventually(() => late.kills === 1)
})

test('a sandbox that is not running is started once for concurrent runs', async () => {
  let starts = 0
  const sandbox = Object.assign(
    scripted(({ send, exit }) => (send(FrameType.GUEST_RESULT, JSON.stringify(sandbox.status)), exit(137))),
    { status: 'pending', start: async () => (await null, starts++, (sandbox.status = 'running')) },
  )
  const outcomes = await Promise.all([1, 2, 3].map(() => runOn(transport, sandbox, '')))
  assert.deepEqual(
    outcomes.map(({ result }) => result),
    ['running', 'running', 'running'],
  )
  assert.equal(starts, 1)
})

test('a run that the core has refused starts nothing', async () => {
  const sandbox = scripted(() => {})
  assert.match(await failureOf(sandbox, { limits: { maxProgramBytes: 4 } }), /^LimitError: .*maxProgramBytes/)
  assert.match(await failureOf(sandbox, { abortSignal: AbortSignal.abort() }), /^AbortError/)
  assert.equal(sandbox.spawns, 0)
})

test('a missing or unfit sandbox is a clear error', async () => {
  await assert.rejects(
    runOn(transport, undefined, ''),
    /StdioCodeModeTransport requires a sandbox\. Pass one/,
  )
  await assert.rejects(runOn(transport, { id: 'files-only' }, ''), /sandbox\.processes\.spawn/)
})
