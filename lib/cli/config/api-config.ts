// One entry of `apis`: a REST API with an OpenAPI document.
import type { ConfigEntry } from './entry.js'
import { type Guards, readGuards } from './guards.js'
import type { JsonNode } from './json-node.js'
import type { Variables } from './variables.js'

export interface ApiConfig extends Guards {
  name: string
  /** A string is a path. */
  document: URL | string
  baseUrl?: URL
  headers: Record<string, string>
  rate?: { calls: number; perMs: number }
  timeoutMs?: number
  idempotencyHeader?: string
}

function readRate(node: JsonNode): ApiConfig['rate'] {
  const members = node.knownMembers(['calls', 'perMs'])
  const [calls, perMs] = [members.get('calls'), members.get('perMs')]
  if (!calls || !perMs) throw node.error('needs "calls" and "perMs"')
  if (!Number.isInteger(calls.value) || Number(calls.value) < 1) throw calls.mustBe('a whole number from 1')
  return { calls: Number(calls.value), perMs: perMs.milliseconds() }
}

/** Throws a `UsageError` for an entry that cannot be used. */
export function readApiConfig(name: string, entry: ConfigEntry, variables: Variables): ApiConfig {
  const document = entry.get('document', 'spec', 'openapi', 'url', 'path')
  if (!document) throw entry.node.error('needs a "document": the path or URL of its OpenAPI document')
  document.string()
  const [baseUrl, rate] = [entry.get('baseUrl'), entry.get('rate')]
  return {
    name,
    ...readGuards(entry),
    document: /^\s*https?:/i.test(variables.text(document))
      ? variables.url(document)
      : variables.path(document),
    baseUrl: baseUrl && variables.url(baseUrl),
    headers: variables.headers(entry.get('headers')),
    rate: rate && readRate(rate),
    timeoutMs: entry.get('timeoutMs')?.milliseconds(),
    idempotencyHeader: entry.get('idempotencyHeader')?.string(),
  }
}
