// The configured servers' tools as one code mode. What cannot be used is reported and left out.
import type { Tool } from '@modelcontextprotocol/sdk/types.js'
import type { CodeMode, CodeModeConfig } from '../api/types.js'
import { sanitizeToolId } from '../base/tool-id.js'
import { createCodeMode, createCodeModeTypes } from '../index.js'
import { type McpTool, toolFromDescriptor } from '../mcp/tools.js'
import type { Config } from './config.js'
import { reasonOf, report } from './report.js'
import { Upstream, type UpstreamHooks } from './upstream.js'

/** Past either, the declarations would cost every request about 8,000 tokens or more. */
const MAX_INLINE_TOOLS = 60
const MAX_INLINE_CHARACTERS = 32_000

type GuardedTool = McpTool & { requireApproval: boolean }

export class Gateway {
  private readonly upstreams: Upstream[]
  private readonly reported = new Set<string>()

  constructor(
    private readonly config: Config,
    hooks: UpstreamHooks = {},
  ) {
    this.upstreams = config.servers.map((server) => new Upstream(server, hooks))
  }

  async start(): Promise<void> {
    await Promise.all(this.upstreams.map((upstream) => upstream.start(this.config.settings.startupTimeout)))
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.upstreams.map((upstream) => upstream.close()))
  }

  /** There are servers, and none of them works. */
  get isDown(): boolean {
    return this.upstreams.length > 0 && this.upstreams.every((upstream) => upstream.problem)
  }

  types(): string {
    return createCodeModeTypes({ tools: this.tools() })
  }

  /** Over the tools as they are now. */
  codeMode(overrides: Partial<CodeModeConfig> = {}): CodeMode {
    const { timeout, limits, discovery } = this.config.settings
    const tools = this.tools()
    const isLarge = (): boolean =>
      tools.length > MAX_INLINE_TOOLS || createCodeModeTypes({ tools }).length > MAX_INLINE_CHARACTERS
    const codeMode = createCodeMode({
      tools,
      timeout,
      limits,
      ...overrides,
      discovery: overrides.discovery ?? discovery ?? (isLarge() ? 'search' : 'inline'),
    })
    const missing = this.upstreams.filter((upstream) => upstream.problem).map(({ config }) => config.name)
    if (missing.length === 0) return codeMode
    const notice = `These MCP servers are unavailable, so their tools cannot be called: ${missing.join(', ')}.`
    return { ...codeMode, instructions: `${codeMode.instructions}\n\n${notice}` }
  }

  private tools(): GuardedTool[] {
    const taken = new Set<string>()
    const tools = this.upstreams.flatMap((upstream) => {
      const { name: server, disabledTools } = upstream.config
      const isDisabled = this.matcher(upstream, disabledTools, 'disabledTools', '')
      const needsApproval = this.approvalTest(upstream)
      return upstream.tools
        .filter((descriptor) => !isDisabled.test(descriptor))
        .map((descriptor) => ({
          ...toolFromDescriptor(upstream.client, this.freeId(server, descriptor.name, taken), descriptor),
          requireApproval: needsApproval(descriptor),
        }))
    })
    return this.withoutBroken(tools)
  }

  private freeId(server: string, tool: string, taken: Set<string>): string {
    const wanted = `${server}_${tool}`
    let id = wanted
    for (let count = 2; taken.has(sanitizeToolId(id)); count++) id = `${wanted}_${count}`
    taken.add(sanitizeToolId(id))
    if (id !== wanted)
      this.reportOnce(`Tool "${tool}" of server "${server}" is called ${id}, as its name was taken`)
    return id
  }

  /** A list in the config may name a tool as its server does, or by its id here. */
  private matcher(upstream: Upstream, names: readonly string[], key: string, consequence: string) {
    const server = upstream.config.name
    const isNamed = (name: string, tool: Tool): boolean =>
      name === tool.name || name === `${server}_${tool.name}`
    const unknown = names.filter((name) => !upstream.tools.some((tool) => isNamed(name, tool)))
    for (const name of upstream.tools.length > 0 ? unknown : []) {
      this.reportOnce(`Server "${server}" has no tool "${name}", which its ${key} names${consequence}`)
    }
    return { isSound: unknown.length === 0, test: (tool: Tool) => names.some((name) => isNamed(name, tool)) }
  }

  private approvalTest(upstream: Upstream): (tool: Tool) => boolean {
    const rule = upstream.config.requireApproval
    if (typeof rule === 'boolean') return () => rule
    const writes = (tool: Tool): boolean => tool.annotations?.readOnlyHint !== true
    if (rule === 'writes') return writes
    // A misspelt name must not leave the tool that was meant unguarded.
    const listed = this.matcher(
      upstream,
      rule,
      'requireApproval',
      '. Until that is fixed, all its writes need approval',
    )
    return (tool) => listed.test(tool) || (!listed.isSound && writes(tool))
  }

  /** By halving, so that a sound catalog is checked in one go. */
  private withoutBroken(tools: GuardedTool[]): GuardedTool[] {
    try {
      createCodeModeTypes({ tools })
      return tools
    } catch (error) {
      if (tools.length === 0) throw error
      if (tools.length === 1) {
        this.reportOnce(`Tool "${tools[0]!.id}" is left out: ${reasonOf(error)}`)
        return []
      }
      const half = tools.length >> 1
      return [...this.withoutBroken(tools.slice(0, half)), ...this.withoutBroken(tools.slice(half))]
    }
  }

  private reportOnce(message: string): void {
    if (!this.reported.has(message)) report(message)
    this.reported.add(message)
  }
}
