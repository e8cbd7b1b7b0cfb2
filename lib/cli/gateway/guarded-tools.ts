// A server's tools, as its entry's filters, approval rule and labels leave them.
import type { ToolNaming } from '../../base/tool-names.js'
import type { ToolDescriptor } from '../../sources/mcp/sdk-client.js'
import { isRead, toolFromDescriptor } from '../../sources/mcp/tools.js'
import { wildcardPattern } from '../../sources/wildcard.js'
import type { Guards, NameList } from '../config/guards.js'
import { reportOnce } from '../io/report.js'
import type { Upstream } from './upstream.js'

export interface GatewayTool {
  id: string
  description?: string
  inputSchema?: object
  readOnly?: boolean
  /** The model may also call it without a program. */
  isDirect?: boolean
}

interface Source {
  config: Pick<Guards, 'direct'> & { name: string }
  tools: readonly { name: string }[]
}

/** A list may name a tool as its server does, by its id here, or as Claude Code and Gemini CLI do. */
function matcher({ config, tools }: Source, { key, names, isShared }: NameList, consequence = '') {
  const prefixes = ['', `${config.name}_`, `${config.name}__`, `mcp__${config.name}__`]
  // The prefix comes off the name, not onto the tool, or `s*` would fit every tool of a server "shop".
  const patterns = names.map((name) =>
    prefixes
      .filter((prefix) => name.startsWith(prefix))
      .map((prefix) => wildcardPattern(name.slice(prefix.length))),
  )
  const fits = (readings: RegExp[], tool: { name: string }): boolean =>
    readings.some((reading) => reading.test(tool.name))
  const unknown = names.filter((_, at) => !tools.some((tool) => fits(patterns[at]!, tool)))
  for (const name of tools.length > 0 && !isShared ? unknown : []) {
    reportOnce(`Server "${config.name}" has no tool "${name}", which its ${key} names${consequence}`)
  }
  return {
    isSound: unknown.length === 0,
    test: (tool: { name: string }) => patterns.some((pattern) => fits(pattern, tool)),
  }
}

function approvalTest(upstream: Upstream): (tool: ToolDescriptor) => boolean {
  const rule = upstream.config.requireApproval
  if (typeof rule === 'boolean') return () => rule
  if (rule === 'writes') return (tool) => !isRead(tool)
  // A misspelt name must not leave the tool that was meant unguarded.
  const listed = matcher(
    upstream,
    { key: 'requireApproval', names: rule },
    '. Until that is fixed, all its writes need approval',
  )
  return (tool) => listed.test(tool) || (!listed.isSound && !isRead(tool))
}

function labelling(upstream: Upstream): (tool: ToolDescriptor) => string[] {
  const rules = Object.entries(upstream.config.labels).map(([name, labels]) => ({
    labels,
    ...matcher(
      upstream,
      { key: 'labels', names: [name] },
      '. Until that is fixed, all its tools get those labels',
    ),
  }))
  return (tool) => rules.flatMap(({ labels, test, isSound }) => (!isSound || test(tool) ? labels : []))
}

/** Which tools of a server or an API the model may also call without a program. */
export function directTest(source: Source): (tool: { name: string }) => boolean {
  return matcher(source, source.config.direct).test
}

export function guardedTools(upstream: Upstream, name: (id: string) => ToolNaming): GatewayTool[] {
  const { name: server, included, excluded } = upstream.config
  const including = included.map((list) => matcher(upstream, list))
  const excluding = excluded.map((list) => matcher(upstream, list))
  const needsApproval = approvalTest(upstream)
  const labelsOf = labelling(upstream)
  const isDirect = directTest(upstream)
  return upstream.tools
    .filter((tool) => including.every(({ test }) => test(tool)) && !excluding.some(({ test }) => test(tool)))
    .map((descriptor) => {
      const wanted = `${server}_${descriptor.name}`
      const naming = name(wanted)
      if (naming.id !== wanted)
        reportOnce(
          `Tool "${descriptor.name}" of server "${server}" is called ${naming.id}, as its name was taken`,
        )
      return {
        ...toolFromDescriptor(upstream, naming, descriptor),
        requireApproval: needsApproval(descriptor),
        labels: labelsOf(descriptor),
        isDirect: isDirect(descriptor),
      }
    })
}
