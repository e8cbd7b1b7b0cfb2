// Warns, when a run ends, of lists whose last page its program never asked for. A loop over the pages gets no warning.
import type { Fields } from '../../base/objects.js'
import { PAGE_ARGUMENT } from '../../base/pages.js'
import { readableNameOf } from '../../base/tool-id.js'
import type { CallScope } from '../../tools/host-tool.js'
import { stringifyExactJson } from '../../tools/lenient/exact-json.js'
import type { Endpoint } from './call.js'
import { plainNameOf, POSITION } from './next-page.js'

const PAGE_SIZE = /^(limit|size|count|top|take|first|max(results|items)?)$/

interface ReadPage {
  url: URL
  next?: URL
  isLast: boolean
}

/** One tool's lists in one run. A list is known by the arguments that stay the same from page to page. */
class Lists {
  readonly unfinished = new Set<string>()
  private readonly finished = new Set<string>()
  /** The parameters that next links were seen to change. */
  private readonly moving = new Set<string>()

  add({ parameters }: Endpoint, args: Fields, { url, next, isLast }: ReadPage): void {
    const inQuery = parameters.filter((parameter) => parameter.in === 'query')
    for (const { key, name } of inQuery) {
      const hasMoved =
        next?.searchParams.has(name) && next.searchParams.get(name) !== url.searchParams.get(name)
      if (hasMoved || POSITION.test(plainNameOf(name)) || PAGE_SIZE.test(plainNameOf(name)))
        this.moving.add(key)
    }
    const keys = Object.keys(args).filter(
      (key) => key !== PAGE_ARGUMENT && !this.moving.has(key) && plainNameOf(key) !== 'page',
    )
    const list = stringifyExactJson(keys.sort().map((key) => [key, args[key]]))
    if (isLast) this.finished.add(list)
    if (this.finished.has(list)) this.unfinished.delete(list)
    else this.unfinished.add(list)
  }
}

/** By a run's signal, and then by tool id. */
const listsOfRuns = new WeakMap<AbortSignal, Map<string, Lists>>()

export function notePage(scope: CallScope, endpoint: Endpoint, args: Fields, page: ReadPage): void {
  const { id } = endpoint
  const { abortSignal } = scope.context
  const ofRun = listsOfRuns.get(abortSignal) ?? new Map<string, Lists>()
  const lists = ofRun.get(id) ?? new Lists()
  listsOfRuns.set(abortSignal, ofRun.set(id, lists))
  lists.add(endpoint, args, page)
  const warning = `${id}: the list has a next page that the program did not read, so counts and searches over it are incomplete. ${readableNameOf(id)}.all(input) gives all pages.`
  scope.warnAtEnd?.(`pages of ${id}`, lists.unfinished.size > 0 ? warning : undefined)
}
