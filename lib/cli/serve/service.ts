// The gateway as what an MCP server offers, over either transport.
import type { Fields } from '../../base/objects.js'
import type { McpQuestion } from '../../sources/mcp/caller.js'
import type { DirectTool } from '../../adapters/mcp/direct.js'
import { type Offer, offerOf } from '../../adapters/mcp/offer.js'
import type { CodeMode, CodeModeConfig } from '../../api/types.js'
import type { Config } from '../config/config.js'
import type { Answerer } from '../gateway/connection.js'
import { Gateway } from '../gateway/gateway.js'
import type { GatewayTool } from '../gateway/guarded-tools.js'
import { GRACE_MS, jobsFor, jobsOf } from '../gateway/jobs.js'
import type { OpenStore } from '../gateway/store.js'
import { commandLine, reasonOf, report } from '../io/report.js'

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

/** Changes of the tools come in bursts. */
const REBUILD_MS = 200

export class GatewayService {
  readonly jobs: CodeModeConfig['jobs']
  /** With jobs: the present one, and earlier ones that still carry runs. */
  private readonly modes = new Set<CodeMode>()
  private rebuild?: NodeJS.Timeout
  private isStopping = false
  private wasOffered = false
  private gateway?: Gateway
  private started?: Promise<void>
  private current?: Promise<Offer>

  constructor(
    private readonly config: Config,
    private readonly store: OpenStore,
    private readonly onListChanged: () => void,
  ) {
    this.jobs = jobsFor(config.settings, store)
  }

  /** Only the first call counts. */
  start(fallback: Answerer): void {
    this.gateway ??= new Gateway(this.config, fallback, () => {
      // A run that is under way keeps the code mode that it began with.
      if (this.wasOffered) this.onListChanged()
      this.wasOffered = false
      this.current = undefined
      this.buildSoon()
    })
    this.started ??= this.gateway.start().then(() => this.buildSoon())
  }

  /** The client is greeted at once. Only its requests for tools wait for the servers. */
  async offer(): Promise<Offer> {
    await this.started
    await this.gateway!.nudge()
    this.wasOffered = true
    return (this.current ??= this.build(this.gateway!))
  }

  async rootsChanged(): Promise<void> {
    await this.started
    await this.gateway?.rootsChanged()
  }

  /** Hands the jobs that it carries to the next gateway on its store. */
  async drain(): Promise<void> {
    this.isStopping = true
    await Promise.all([...this.modes].map((mode) => mode.drain({ graceMs: GRACE_MS })))
  }

  async close(): Promise<void> {
    await this.drain()
    await this.gateway?.close()
    await this.store.close?.()
  }

  /** Jobs are to wake though no client asks for anything. */
  private buildSoon(): void {
    if (!this.jobs) return
    clearTimeout(this.rebuild)
    const build = async (): Promise<void> => {
      await this.started
      if (!this.isStopping) await (this.current ??= this.build(this.gateway!))
    }
    this.rebuild = setTimeout(
      () => void build().catch((error) => report(reasonOf(error))),
      REBUILD_MS,
    ).unref()
  }

  private adopt(mode: CodeMode): CodeMode {
    if (!this.jobs) return mode
    for (const old of this.modes)
      void jobsOf(old)!
        .retire()
        .then(() => this.modes.delete(old))
    this.modes.add(mode)
    if (this.isStopping) void mode.drain()
    return mode
  }

  private async build(gateway: Gateway): Promise<Offer> {
    const { path, settings } = this.config
    const offer = offerOf(this.adopt(gateway.codeMode({ store: this.store, jobs: this.jobs })))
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
