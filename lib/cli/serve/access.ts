// Who may talk to `mcp --http`.
import { createHash, timingSafeEqual } from 'node:crypto'
import { BlockList, isIP } from 'node:net'
import { hostname, networkInterfaces } from 'node:os'
import {
  type AuthInfo,
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  originValidationResponse,
} from '@modelcontextprotocol/server'
import type { CommandSettings } from '../config/settings.js'
import { UsageError } from '../io/report.js'
import { refusal } from './sessions.js'

function isLoopback(host: string): boolean {
  const loopback = new BlockList()
  loopback.addSubnet('127.0.0.0', 8)
  loopback.addAddress('::1', 'ipv6')
  return host === 'localhost' || (isIP(host) > 0 && loopback.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4'))
}

/** As a URL has it. */
export function hostInUrl(host: string): string {
  return isIP(host) === 6 ? `[${host}]` : host.toLowerCase()
}

function digestOf(token: string): Buffer {
  return createHash('sha256').update(token).digest()
}

export class Access {
  private readonly digests: Buffer[]
  private readonly hosts: string[]
  private readonly origins: string[]

  /** Throws when serving at `host` would let in whoever can reach it. */
  constructor(host: string, settings: CommandSettings) {
    const { allowedHosts } = settings
    this.digests = settings.tokens().map(digestOf)
    if (!this.hasTokens && (!isLoopback(host) || allowedHosts.length > 0)) {
      const what = isLoopback(host)
        ? 'under codeMode.allowedHosts'
        : `at ${host}, which is not a loopback address,`
      throw new UsageError(
        `Serving ${what} needs a bearer token. Set "codeMode": { "tokens": ["\${NAME}"] } in the config.`,
      )
    }
    const own = isLoopback(host)
      ? []
      : [
          hostname(),
          ...Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address)),
        ]
    this.origins = [...localhostAllowedHostnames(), ...allowedHosts]
    this.hosts = [...this.origins, ...[host, ...own].map(hostInUrl)]
  }

  get hasTokens(): boolean {
    return this.digests.length > 0
  }

  /** A refusal, or else what the request has shown of its sender. It reads only the headers. */
  check(request: Request): Response | AuthInfo | undefined {
    // A web page can make a browser send requests here, under a name that it has pointed at this machine.
    const foreign =
      hostHeaderValidationResponse(request, this.hosts) ?? originValidationResponse(request, this.origins)
    if (foreign) return foreign
    const token = /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1] ?? ''
    const digest = digestOf(token)
    // Where none is needed, a token still keeps its caller's runs and values apart.
    if (!this.hasTokens || this.digests.some((known) => timingSafeEqual(known, digest)))
      return token ? { token, clientId: '', scopes: [] } : undefined
    return refusal(401, 'A valid bearer token is needed', { 'www-authenticate': 'Bearer' })
  }
}
