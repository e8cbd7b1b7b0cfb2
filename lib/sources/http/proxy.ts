// The way by which a request leaves: through the environment's proxy, or else as the application's own requests do.
import type { Dispatcher } from 'undici'
import { isObject, messageOf } from '../../base/objects.js'

/** By the proxies' addresses. An agent holds the open connections. */
const agents = new Map<string, Dispatcher>()

function unsent(message: string): Error {
  return Object.assign(new Error(message), { unknownOutcome: false, retryable: false })
}

/** As curl reads it: the name in lower case comes first, and the scheme may be left out. */
function proxyOf(env: NodeJS.ProcessEnv, name: string): string {
  const value = (env[name.toLowerCase()] ?? env[name] ?? '').trim()
  const address = value === '' || value.includes('://') ? value : `http://${value}`
  if (address === '' || (/^(https?|socks5?):/i.test(address) && URL.canParse(address))) return address
  // Without the value, which may hold a password.
  throw unsent(`${name} must be the address of a proxy, like http://proxy.example:3128`)
}

/** undici would give up on an answer after 300 s, whatever time the caller allows. */
const withoutTimeouts: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) =>
  dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler)

type Undici = typeof import('undici') & { Dispatcher1Wrapper?: new (agent: Dispatcher) => Dispatcher }

function agentOf({ EnvHttpProxyAgent, getGlobalDispatcher }: Undici, env: NodeJS.ProcessEnv): Dispatcher {
  const httpProxy = proxyOf(env, 'HTTP_PROXY')
  const httpsProxy = proxyOf(env, 'HTTPS_PROXY')
  if (!httpProxy && !httpsProxy) return getGlobalDispatcher()
  const key = `${httpProxy} ${httpsProxy}`
  // Proxies often open tunnels only to port 443, so plain http is forwarded instead.
  if (!agents.has(key)) agents.set(key, new EnvHttpProxyAgent({ httpProxy, httpsProxy, proxyTunnel: false }))
  return agents.get(key)!
}

export async function dispatcherOf(env: NodeJS.ProcessEnv): Promise<Dispatcher> {
  // It is slow to load, and many hosts send no request.
  const undici: Undici = await import('undici')
  const dispatcher = agentOf(undici, env).compose(withoutTimeouts)
  // An application may force undici 8 on its dependencies, which the `fetch` of Node 22 and 24 can only use through this.
  return undici.Dispatcher1Wrapper ? new undici.Dispatcher1Wrapper(dispatcher) : dispatcher
}

/** undici reports a proxy that opens no tunnel as an aborted request, which would pass for one that may have arrived. */
export function tunnelRefusalOf(thrown: unknown): Error | undefined {
  for (let cause = thrown; isObject(cause); cause = cause.cause) {
    const status = /^Proxy response \((\d+)\) !== 200/.exec(messageOf(cause))?.[1]
    if (status) return unsent(`the proxy refused the connection with HTTP ${status}`)
  }
  return undefined
}
