// `codemode-isolate mcp`: the configured servers behind one code tool, over stdio.
import { once } from 'node:events'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { type ElicitRequest, type ElicitResult, ElicitResultSchema } from '@modelcontextprotocol/sdk/types.js'
import type { CodeMode } from '../api/types.js'
import { cancellable } from '../mcp/request.js'
import { canElicit, serveCodeMode } from '../mcp/server.js'
import type { Config } from './config.js'
import { Gateway } from './gateway.js'
import { reasonOf, report } from './report.js'

/** Resolves with the exit code when the client has gone or `stop` has fired. */
export async function serve(config: Config, stop: AbortSignal): Promise<number> {
  const gateway = new Gateway(config, { onChange, elicit })
  // The client is answered at once. Only its first request for tools waits for the servers.
  const started = gateway.start()
  const server = serveCodeMode(current, true)
  let codeMode: CodeMode | undefined

  async function current(): Promise<CodeMode> {
    await started
    return (codeMode ??= gateway.codeMode())
  }

  /** A run that is under way keeps the code mode that it began with. */
  function onChange(): void {
    if (!codeMode) return
    codeMode = undefined
    server.sendToolListChanged().catch(() => {}) // Fails only when the client has gone.
  }

  async function elicit(params: ElicitRequest['params'], signal: AbortSignal): Promise<ElicitResult> {
    if (!canElicit(server)) {
      report(
        `A server's question was cancelled, as the client does not support elicitation: ${params.message}`,
      )
      return { action: 'cancel' }
    }
    return cancellable(signal, (options) =>
      server.request({ method: 'elicitation/create', params }, ElicitResultSchema, options),
    )
  }

  server.onerror = (error) => report(reasonOf(error))
  const closed = new Promise<void>((resolve) => (server.onclose = resolve))
  await server.connect(new StdioServerTransport())
  if (process.stdin.isTTY) report('Serving MCP on standard input and output. Press Ctrl+C to stop.')

  await Promise.race([closed, once(process.stdin, 'end'), once(process.stdout, 'error'), once(stop, 'abort')])
  await server.close()
  await gateway.close()
  return 0
}
