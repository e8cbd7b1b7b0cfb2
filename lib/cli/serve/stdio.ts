// `codemode-isolate mcp`: the configured servers behind one code tool, over stdio.
import { once } from 'node:events'
import type { Server } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Fields } from '../../base/objects.js'
import { type McpCaller, canAnswer, type McpQuestion } from '../../sources/mcp/caller.js'
import { cancellable } from '../../sources/mcp/request.js'
import { isModern, serverFactory } from '../../adapters/mcp/server.js'
import type { Config } from '../config/config.js'
import { openStore } from '../gateway/store.js'
import { reasonOf, report } from '../io/report.js'
import { GatewayService, unanswered } from './service.js'

/** The servers are told what the client can do, so they wait for its first word, but no longer than this. */
const START_ANYWAY_MS = 1000
/** Revision 2026-07-28 has no notice of changed roots, so they are asked for again after this. */
const ROOTS_FRESH_MS = 60_000

/** Resolves with the exit code when the client has gone or `stop` has fired. */
export async function serve(config: Config, stop: AbortSignal): Promise<number> {
  let server: Server | undefined
  let roots: { answer: Fields; at: number } | undefined
  // Telling the client fails only when it has gone.
  const service = new GatewayService(
    config,
    await openStore(config.settings),
    () => void server?.sendToolListChanged().catch(() => {}),
  )

  function start(hasRoots: boolean): void {
    service.start({
      methods: hasRoots ? ['elicitation/create', 'roots/list'] : ['elicitation/create'],
      answer,
    })
  }

  /** For a question that comes outside any call. */
  async function answer(question: McpQuestion, signal: AbortSignal): Promise<Fields> {
    if (roots && question.method === 'roots/list') return roots.answer
    if (!server || isModern(server) || !canAnswer(server.getClientCapabilities(), question.method))
      return unanswered(question)
    return cancellable(signal, (options) => server!.request(question, options))
  }

  /** On revision 2026-07-28 a client can be asked only during its call, and servers want the roots before theirs. */
  async function fetchRoots(caller: McpCaller): Promise<void> {
    if (
      !isModern(server!) ||
      !caller.canAnswer('roots/list') ||
      Date.now() - (roots?.at ?? 0) < ROOTS_FRESH_MS
    )
      return
    const known = JSON.stringify(roots?.answer)
    roots = { answer: await caller.ask({ method: 'roots/list' }), at: Date.now() }
    if (JSON.stringify(roots.answer) !== known) await service.rootsChanged()
  }

  const newServer = serverFactory({
    listChanged: true,
    hasJobs: service.jobs !== undefined,
    trustsClaims: false,
    async offer(capabilities, caller) {
      start(canAnswer(capabilities, 'roots/list'))
      if (caller) await fetchRoots(caller)
      return service.offer()
    },
  })
  const serving = serveStdio(
    () => {
      const made = (server = newServer())
      made.oninitialized = () => {
        start(canAnswer(made.getClientCapabilities(), 'roots/list'))
        if (isEarly) void service.rootsChanged()
      }
      made.setNotificationHandler('notifications/roots/list_changed', () => service.rootsChanged())
      return made
    },
    { onerror: (error) => report(reasonOf(error)) },
  )
  let isEarly = false
  const timer = setTimeout(() => start((isEarly = true)), START_ANYWAY_MS)
  if (process.stdin.isTTY) report('Serving MCP on standard input and output. Press Ctrl+C to stop.')

  // The transport lets go of its input when it closes, as it does for a message that is too long.
  const inputEnds = ['end', 'close', 'pause'].map((event) => once(process.stdin, event))
  await Promise.race([...inputEnds, once(process.stdout, 'error'), once(stop, 'abort')]).catch(() => {})
  clearTimeout(timer)
  // First, or closing would abort the runs that a client still waits for.
  if (stop.aborted) await service.drain()
  await serving.close()
  await service.close()
  return 0
}
