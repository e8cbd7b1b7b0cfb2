// One call of a read, as a page of a list: the host's half of `external_x.all`.
import { newId } from '../../base/ids.js'
import type { Fields } from '../../base/objects.js'
import { type Page, PAGE_ARGUMENT } from '../../base/pages.js'
import type { CallScope } from '../../tools/host-tool.js'
import type { Endpoint } from './call.js'
import { finalError } from './errors.js'
import { type PageResponse, itemsOf, nextPageOf } from './next-page.js'
import { notePage } from './unread-pages.js'

/** Of lists that are being read, or were given up half-way. The oldest is dropped, and its list begins again. */
const MAX_BOOKMARKS = 10_000

export const LOST_PAGE: Page = { isLost: true }

interface Bookmark {
  /** The operation and its server. No other may use it. */
  owner: string
  url: URL
  /** The list's pages so far. */
  visited: Set<string>
}

/** By `next`. They are not kept with a run or an API, as a run that pauses may go on with tools that were made anew. */
const bookmarks = new Map<string, Bookmark>()

function keep(bookmark: Bookmark): string {
  if (bookmarks.size >= MAX_BOOKMARKS) bookmarks.delete(bookmarks.keys().next().value!)
  const next = newId()
  bookmarks.set(next, bookmark)
  return next
}

export function isPaged({ isRead, method }: Endpoint): boolean {
  return isRead && method !== 'HEAD'
}

export class Paging {
  /** What `all` asked for: see `PAGE_ARGUMENT`. Undefined for any other call. */
  private readonly asked: string | undefined
  private readonly bookmark: Bookmark | undefined
  private readonly owner: string

  constructor(
    private readonly endpoint: Endpoint,
    private readonly server: URL,
    private readonly args: Fields,
    private readonly scope?: CallScope,
  ) {
    const asked = args[PAGE_ARGUMENT]
    this.asked = typeof asked === 'string' ? asked : undefined
    this.owner = `${endpoint.id} ${server.href}`
    const bookmark = bookmarks.get(this.asked ?? '')
    this.bookmark = bookmark?.owner === this.owner ? bookmark : undefined
  }

  get isLost(): boolean {
    return Boolean(this.asked) && !this.bookmark
  }

  /** Of a page after the first. */
  get url(): URL | undefined {
    return this.bookmark?.url
  }

  /** Gives the reply for `all`, or undefined if it was another call. */
  take(answer: PageResponse): Page | undefined {
    const { endpoint, server, args, scope, asked } = this
    const queryNames = endpoint.parameters
      .filter((parameter) => parameter.in === 'query')
      .map(({ name }) => name)
    const next = nextPageOf(answer, server.origin, queryNames)
    const { body } = answer
    const visited = this.bookmark?.visited ?? new Set<string>()
    const url = next?.url && this.withHostQuery(next.url)
    const goesRound = url !== undefined && visited.add(answer.url.href).has(url.href)
    // A feed offers its present end as the next page.
    const isLast = !next || (goesRound && itemsOf(body)?.length === 0)
    if (scope && (next ?? itemsOf(body)))
      notePage(scope, endpoint, args, { url: answer.url, next: url, isLast })
    if (asked === undefined) return undefined

    bookmarks.delete(asked)
    if (isLast) return { body }
    if (url && !goesRound) return { body, next: keep({ owner: this.owner, url, visited }) }
    const sign = next.sign ?? 'a link back to a page that was read already'
    throw finalError(
      `${endpoint.id}: all() cannot reach the end of this list, which goes on by ${sign}. Ask for each page yourself`,
    )
  }

  /** Servers leave a key such as `?api_key=…` out of their links. */
  private withHostQuery(next: URL): URL {
    const url = new URL(next)
    const missing = [...this.server.searchParams].filter(([name]) => !next.searchParams.has(name))
    url.search = [next.search.slice(1), new URLSearchParams(missing).toString()].filter(Boolean).join('&')
    url.hash = ''
    return url
  }
}
