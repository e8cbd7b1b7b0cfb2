// The two ways in which the runner gets into a sandbox: through its stdin, or as a file in an E2B VM.
import type { Sandbox, SandboxProcess } from './providers/contract.js'
import type { E2BSandbox } from './providers/e2b.js'

export interface LaunchRequest {
  /** Goes on the command line, where the runner looks for it to know its own process group. */
  token: string
  memoryLimitMb: number
  /** One line. It is still being prepared while the sandbox starts. */
  script: Promise<string>
  /** Fires when the run has ended. */
  signal: AbortSignal
  onStdout(chunk: string): void
  onStderr(chunk: string): void
}

export interface Launched {
  process: SandboxProcess
  /** Settles once the runner has its script, and frames may follow. */
  ready: Promise<unknown>
  /** Removes what is left of the run. There is no `exitCode` if the process had to be killed. */
  cleanUp(exitCode: number | undefined): unknown
}

export interface Launcher {
  /** Whether the runner's stdin is sure to close when the host dies. */
  isLocal: boolean
  launch(request: LaunchRequest): Promise<Launched>
}

/** Sandboxes that keep a process's output need keep none for us. Not 0, which some take for "no limit". */
const RETAINED_OUTPUT_BYTES = 1024

/** The script's size in bytes goes before it, in this many digits. */
const SIZE_DIGITS = 10

/**
 * Evaluates the script on stdin, and reads not a byte further, since frames follow it. It has no character that sh or
 * cmd.exe reads inside double quotes.
 */
const BOOTSTRAP = `{
  const read = (size) => {
    const bytes = Buffer.alloc(size);
    for (let at = 0; at < size; ) try {
      at += require('fs').readSync(0, bytes, at, size - at) || process.exit(1)
    } catch (error) {
      if (error.code == 'EAGAIN') continue;
      throw error
    }
    return bytes.toString()
  };
  eval(read(Number(read(${SIZE_DIGITS}))))
}`.replace(/\s+/g, ' ')

const withSize = (text: string): string => String(Buffer.byteLength(text)).padStart(SIZE_DIGITS, '0') + text

/** Without the flag for modules, a script from node:vm cannot use `import()`. */
const nodeCommand = (memoryLimitMb: number): string =>
  `node --max-old-space-size=${memoryLimitMb} --experimental-vm-modules --no-warnings`

const starts = new WeakMap<Sandbox, Promise<unknown>>()

async function ensureRunning(sandbox: Sandbox): Promise<void> {
  if (sandbox.ensureRunning) return void (await sandbox.ensureRunning())
  if (!sandbox.start || sandbox.status === 'running') return
  let starting = starts.get(sandbox)
  if (!starting) {
    starting = Promise.resolve(sandbox.start())
    starts.set(sandbox, starting)
    const forget = (): boolean => starts.delete(sandbox)
    // One without a status cannot tell us that it has stopped again, so it is started only once.
    starting.then(() => sandbox.status !== undefined && forget(), forget)
  }
  await starting
}

/** Writes no file, so the sandbox need not share the host's file system, or have a writable one. */
export function stdinLauncher(sandbox: Sandbox): Launcher {
  return {
    isLocal: sandbox.provider === 'local',
    async launch({ token, memoryLimitMb, script, signal, onStdout, onStderr }) {
      await ensureRunning(sandbox)
      signal.throwIfAborted()
      const command = `${nodeCommand(memoryLimitMb)} -e "${BOOTSTRAP}" ${token}`
      const options = { onStdout, onStderr, maxRetainedBytes: RETAINED_OUTPUT_BYTES }
      const process = await sandbox.processes.spawn(command, options)
      return {
        process,
        ready: script.then((text) => process.sendStdin(withSize(`${text}\n`))),
        cleanUp: () => process.pid !== undefined && sandbox.processes.release?.(process.pid),
      }
    },
  }
}

export function fileLauncher(sandbox: E2BSandbox): Launcher {
  return {
    isLocal: false,
    launch: ({ token, memoryLimitMb, script, signal, onStdout, onStderr }) =>
      sandbox.use(async (vm) => {
        const path = `/tmp/${token}.cjs`
        // E2B kills single processes, so `set -m` gives node a group. The shell stays to clear up after any
        // end of it, a crash or the host's death included.
        const command =
          `ulimit -c 0; set -m; ${nodeCommand(memoryLimitMb)} ${path} <&0 & set +m; wait $! 2>/dev/null; ` +
          `status=$?; kill -KILL -- -$! 2>/dev/null; rm -f ${path}; exit $status`
        const text = await script
        signal.throwIfAborted()
        try {
          await vm.writeFile(path, text)
          signal.throwIfAborted()
          const process = await vm.spawn(command, { onStdout, onStderr })
          // A negative code means that the shell itself was killed.
          const cleanUp = (exitCode = -1): unknown => exitCode < 0 && vm.removeFile(path)
          return { process, ready: Promise.resolve(), cleanUp }
        } catch (error) {
          await vm.removeFile(path).catch(() => {})
          throw error
        }
      }),
  }
}
