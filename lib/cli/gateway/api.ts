// One configured REST API, whose document is read once.
import { pathToFileURL } from 'node:url'
import { isObject } from '../../base/objects.js'
import { backoffMs } from '../../sources/mcp/backoff.js'
import type { ToolsFromOpenApiOptions } from '../../openapi.js'
import type { ApiConfig } from '../config/api-config.js'
import { reasonOf, report } from '../io/report.js'
import { directTest, type GatewayTool } from './guarded-tools.js'

function includeOf({ included, excluded }: ApiConfig): ToolsFromOpenApiOptions['include'] {
  if (included.length > 1)
    throw new Error(`it has both "${included[0]!.key}" and "${included[1]!.key}". Keep one`)
  if (included[0]?.names.length === 0) return []
  const patterns = [
    ...(included[0]?.names ?? []),
    ...excluded.flatMap(({ names }) => names.map((name) => `!${name}`)),
  ]
  return patterns.length > 0 ? patterns : undefined
}

export class ConfiguredApi {
  tools: readonly GatewayTool[] = []
  /** Why its tools are missing. */
  problem?: string
  private failures = 0

  constructor(
    readonly config: ApiConfig,
    private readonly onChange: () => void,
  ) {}

  /** Resolves when it is ready, has failed, or has had its time. A late one still joins. */
  start(timeoutMs: number): Promise<void> {
    return new Promise((resolve) => {
      const problem = `has not answered within ${timeoutMs} ms (codeMode.startupTimeout)`
      const timer = setTimeout(() => resolve(this.fail(problem)), timeoutMs).unref()
      void this.load().then(() => resolve(clearTimeout(timer)))
    })
  }

  private async load(): Promise<void> {
    const { name, document, baseUrl, headers, rate, timeoutMs, idempotencyHeader, requireApproval } =
      this.config
    try {
      const { toolsFromOpenApi } = await import('../../openapi.js')
      const tools = await toolsFromOpenApi(
        typeof document === 'string' ? pathToFileURL(document) : document,
        {
          prefix: name,
          baseUrl,
          headers,
          rate,
          timeoutMs,
          idempotencyHeader,
          requireApproval,
          labels: this.config.labels,
          include: includeOf(this.config),
          onWarning: (warning) => report(`API "${name}": ${warning}`),
        },
      )
      if (this.problem) report(`API "${name}" is ready now`)
      const named = Object.values(tools).map((tool) => ({
        tool,
        name: tool.id.slice(name.length).replace(/^_/, ''),
      }))
      const isDirect = directTest({ config: this.config, tools: named })
      this.tools = named.map((each) => ({ ...each.tool, isDirect: isDirect(each) }))
      this.problem = undefined
      this.onChange()
    } catch (error) {
      this.fail(`is left out: ${reasonOf(error).replace(/^toolsFromOpenApi: /, '')}`)
      if (isObject(error) && error.retryable)
        setTimeout(() => void this.load(), backoffMs(this.failures++)).unref()
    }
  }

  private fail(problem: string): void {
    if (problem === this.problem) return
    this.problem = problem
    report(`API "${this.config.name}" ${problem}`)
    this.onChange()
  }
}
