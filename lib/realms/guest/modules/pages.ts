// `external_x.all(input)`: asks for one page after another, and joins them into one reply of the same type.
import { type Fields, isObject } from '../../../base/objects.js'
import { type Page, PAGE_ARGUMENT } from '../../../base/pages.js'
import type { Pages } from '../module-types.js'

const MAX_FRESH_STARTS = 3
/** Fields that lead to the next page. The last page leaves them out, and so must the whole. */
const POINTS_ON = /next|cursor|continu|has_?more|paging|pagination|^response_metadata$/i

function isSameOnEachPage(lists: unknown[]): boolean {
  const first = JSON.stringify(lists[0])
  return lists.every((list) => JSON.stringify(list) === first)
}

function countLists(value: unknown): number {
  if (!isObject(value)) return Array.isArray(value) ? 1 : 0
  return Object.values(value).reduce((sum: number, member) => sum + countLists(member), 0)
}

/** Lists are put end to end, and any other field has the last page's value. */
function join(values: unknown[], hasSeveralLists: boolean): unknown {
  const present = values.filter((value) => value !== null)
  if (present.length === 0) return null
  if (present.every(Array.isArray)) {
    // Beside the items, a page may repeat a list that describes them, such as a table's columns.
    return hasSeveralLists && isSameOnEachPage(present) ? present[0] : present.flat()
  }
  const hasEnded = values.at(-1) === null && countLists(present[0]) === 0
  if (hasEnded || !present.every(isObject)) return values.at(-1)
  const last = present.at(-1)!
  const isStale = (key: string): boolean =>
    POINTS_ON.test(key) && !Object.hasOwn(last, key) && countLists(present[0]![key]) === 0
  const keys = [...new Set(present.flatMap(Object.keys))].filter((key) => !isStale(key))
  const membersOf = (key: string): unknown[] =>
    present.flatMap((page: Fields) => (Object.hasOwn(page, key) ? [page[key]] : []))
  return Object.fromEntries(keys.map((key) => [key, join(membersOf(key), hasSeveralLists)]))
}

function joinPages(name: string, bodies: unknown[]): unknown {
  if (bodies.length === 1) return bodies[0]
  const pages = bodies.filter((body) => body !== null)
  const isData = (page: unknown): boolean => isObject(page) && !('base64' in page && 'mimeType' in page)
  if (!pages.every(Array.isArray) && !pages.every(isData))
    throw new TypeError(
      `${name}: its pages are not all lists or all objects, so they cannot be joined. Ask for each`,
    )
  return join(pages, countLists(pages[0]) > 1)
}

export default function createPages(): Pages {
  return {
    async readAll(name, input = {}, call) {
      if (!isObject(input)) throw new TypeError(`${name} takes the same object as the function itself`)
      const args = { ...input }
      for (let starts = 0; starts < MAX_FRESH_STARTS; starts++) {
        const bodies: unknown[] = []
        let page: Page = { next: '' }
        while (page.next !== undefined) {
          page = (await call({ ...args, [PAGE_ARGUMENT]: page.next })) as Page
          bodies.push(page.body)
        }
        if (!page.isLost) return joinPages(name, bodies)
      }
      throw new Error(`${name}: the host keeps losing its place in the list`)
    },
  }
}
