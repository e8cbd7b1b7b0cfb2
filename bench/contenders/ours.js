// Our five transports, used as an application would: through `tool.execute`, with the default limits.

/**
 * A run's `node` is killed together with the shell that started it, so init reaps it and its CPU time would
 * be missing from ours. With `exec`, it is the host's own child.
 * @param {import('codemode-isolate').LocalSandbox} sandbox
 */
function withoutShell(sandbox) {
  if (process.platform !== 'linux') return sandbox
  const { processes } = /** @type {any} */ (sandbox)
  const spawn = processes.spawn.bind(processes)
  processes.spawn = (/** @type {string} */ command, /** @type {object} */ options) =>
    spawn(`exec ${command}`, options)
  return sandbox
}

/**
 * @param {string} name
 * @param {number} memoryLimitMb
 */
async function load(name, memoryLimitMb) {
  if (name === 'quickjs') {
    const api = await import('codemode-isolate/quickjs')
    return { api, transport: new api.QuickJsCodeModeTransport({ memoryLimitMb }) }
  }
  const api = await import('codemode-isolate')
  if (name === 'isolate') return { api, transport: new api.IsolatedVmCodeModeTransport({ memoryLimitMb }) }
  if (name === 'process') return { api, transport: new api.ProcessCodeModeTransport({ memoryLimitMb }) }
  if (name === 'stdio') {
    return {
      api,
      transport: new api.StdioCodeModeTransport({ memoryLimitMb }),
      sandbox: withoutShell(new api.LocalSandbox()),
    }
  }
  const { E2BCodeModeTransport, E2BSandbox } = await import('codemode-isolate/e2b')
  return { api, transport: new E2BCodeModeTransport({ memoryLimitMb }), sandbox: new E2BSandbox() }
}

/**
 * @param {import('./index.js').Limits} limits
 * @param {string} name
 * @returns {Promise<import('./index.js').Engine>}
 */
export async function open({ memoryLimitMb, timeout }, name) {
  const { api, transport, sandbox } = await load(name, memoryLimitMb)
  return {
    withTools(tools, config) {
      const { tool, instructions } = api.createCodeMode({ tools, timeout, sandbox, ...config }, transport)
      // The instructions are written on first use, and set-up is not over without them.
      if (!instructions) throw new Error('The code mode has no instructions')
      return (code, context) => tool.execute({ code }, context)
    },
    async close() {
      await transport.close()
      await sandbox?.destroy()
    },
  }
}
