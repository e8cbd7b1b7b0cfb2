// URL and URLSearchParams.
import 'core-js/modules/web.url.js'
import 'core-js/modules/web.url.can-parse.js'
import 'core-js/modules/web.url.parse.js'
import 'core-js/modules/web.url.to-json.js'
import 'core-js/modules/web.url-search-params.js'
import 'core-js/modules/web.url-search-params.delete.js'
import 'core-js/modules/web.url-search-params.has.js'
import 'core-js/modules/web.url-search-params.size.js'
import type { GlobalsModule } from '../kit.js'

export default function url(): GlobalsModule {
  // The library says "Invalid scheme" and the like, and not of what.
  const construct = (target: typeof URL, args: unknown[], newTarget: typeof URL): URL => {
    try {
      return Reflect.construct(target, args, newTarget) as URL
    } catch (thrown) {
      if (!(thrown instanceof TypeError)) throw thrown
      throw Object.assign(new TypeError(`Invalid URL: ${JSON.stringify(String(args[0]))}`), {
        code: 'ERR_INVALID_URL',
      })
    }
  }
  const explained = new Proxy(URL, { construct })
  URL.prototype.constructor = explained
  return { globals: { URL: explained, URLSearchParams } }
}
