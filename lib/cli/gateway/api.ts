// One configured REST API, whose document is read once.
import { readTextFile } from '../io/text-file.js'
import { backoffMs } from '../../sources/mcp/backoff.js'
import type { ToolsFromOpenApiOptions } from '../../openapi.js'
import type { ApiConfig } from '../config/api-config.js'
import { reasonOf, report } from '../io/report.js'

/** GitHub's, the largest that is well known, has 12 MB. */
const MAX_DOCUMENT_BYTES = 128 * 2 ** 20
const DOWNLOAD_MS = 120_000

export interface ApiTool {
  id: string
}

/** The entry's headers are credentials for the API, so another origin does not get them. */
async function download(url: URL, { baseUrl, headers }: ApiConfig): Promise<Uint8Array> {
  const signal = AbortSignal.timeout(DOWNLOAD_MS)
  let response = await fetch(url, { signal })
  if (!response.ok && baseUrl?.origin === url.origin) {
    await response.body?.cancel()
    response = await fetch(url, { signal, headers, redirect: 'manual' })
  }
  if (!response.ok) throw new Error(`its document was answered with HTTP ${response.status}`)
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MAX_DOCUMENT_BYTES)
      throw new Error(`its document has over ${MAX_DOCUMENT_BYTES} bytes`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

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

export class Api {
  tools: readonly ApiTool[] = []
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
    const { name, document, baseUrl, headers, rate, requireApproval } = this.config
    let content
    try {
      content =
        typeof document === 'string' ? await readTextFile(document) : await download(document, this.config)
      const { toolsFromOpenApi } = await import('../../openapi.js')
      const tools = await toolsFromOpenApi(content, {
        prefix: name,
        baseUrl,
        headers,
        rate,
        requireApproval,
        include: includeOf(this.config),
        documentUrl: typeof document === 'string' ? undefined : document.href,
        onWarning: (warning) => report(`API "${name}": ${warning}`),
      })
      if (this.problem) report(`API "${name}" is ready now`)
      this.tools = Object.values(tools)
      this.problem = undefined
      this.onChange()
    } catch (error) {
      this.fail(`is left out: ${reasonOf(error)}`)
      if (!content && typeof document !== 'string')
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
