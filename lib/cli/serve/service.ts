// The gateway as what an MCP server offers, over either transport.
import type { Fields } from '../../base/objects.js'
import type { McpQuestion } from '../../sources/mcp/caller.js'
import type { DirectTool } from '../../adapters/mcp/direct.js'
import { type Offer, offerOf } from '../../adapters/mcp/offer.js'
import type { Config } from '../config/config.js'
import type { Answerer } from '../gateway/connection.js'
import { Gateway } from '../gateway/gateway.js'
import type { GatewayTool } from '../gateway/guarded-tools.js'
import type { OpenStore } from '../gateway/store.js'
import { commandLine, report } from '../io/report.js'

/** What a server is told when no client can take its question. */
export function unanswered({ method, params }: McpQuestion): Fields {
  if (method === 'roots/list') return { roots: [] }
  report(`A server's question was cancelled, as no client could be asked: ${String(params?.message)}`)
  return { action: 'cancel' }
}

async function directToolsOf(tools: GatewayTool[], { mode, entry }: Offer): Promise<DirectTool[]> {
  const { ids, names } = await entry.toolsOf({})
  return tools.flatMap(({ id, description = '', inputSchema, readOnly = false, isDirect }) => {
    if (!isDirect) return []
    if (id.startsWith(mode.tool.id))
      return (report(`Tool "${id}" cannot be direct, as its name is taken`), [])
    const annotations = { readOnlyHint: readOnly }
    const descriptor = {
      name: id,
      description,
      inputSchema: { ...inputSchema, type: 'object' as const },
      annotations,
    }
    return { descriptor, functionName: names[ids.indexOf(id)]! }
  })
}

export class GatewayService {
  private gateway?: Gateway
  private started?: Promise<void>
  private current?: Promise<Offer>

  constructor(
    private readonly config: Config,
    private readonly store: OpenStore,
    private readonly onListChanged: () => void,
  ) {}

  /** Only the first call counts. */
  start(fallback: Answerer): void {
    this.gateway ??= new Gateway(this.config, fallback, () => {
      // A run that is under way keeps the code mode that it began with.
      if (this.current) this.onListChanged()
      this.current = undefined
    })
    this.started ??= this.gateway.start()
  }

  /** The client is greeted at once. Only its requests for tools wait for the servers. */
  async offer(): Promise<Offer> {
    await this.started
    await this.gateway!.nudge()
    return (this.current ??= this.build(this.gateway!))
  }

  async rootsChanged(): Promise<void> {
    await this.started
    await this.gateway?.rootsChanged()
  }

  async close(): Promise<void> {
    await this.gateway?.close()
    await this.store.close?.()
  }

  private async build(gateway: Gateway): Promise<Offer> {
    const { path, settings } = this.config
    const offer = offerOf(gateway.codeMode({ store: this.store }))
    const howToDecide = (runId: string): string =>
      `Ask the user to run \`${commandLine('runs', 'approve', runId, '--config', path)}\` in a terminal, or the same with deny. Never run it yourself.`
    // No terminal reaches a store in this process's memory, so a pause there would never end.
    return {
      ...offer,
      notice: gateway.notice,
      direct: await directToolsOf(gateway.tools(), offer),
      pausesToAsk: true,
      pausing: settings.store === undefined ? undefined : { howToDecide },
      cannotAskAdvice: '. With codeMode.store in the config, the user could approve it from a terminal',
    }
  }
}
