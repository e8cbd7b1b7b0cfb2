// Joins a document of several files into one. Each file goes under a key of the root, and references point there.
import PQueue from 'p-queue'
import { type Fields, messageOf } from '../../base/objects.js'
import { firstFree } from '../../base/tool-names.js'
import { type DocumentOrigin, Unavailable } from './origin.js'
import { parseDocument } from './parse.js'

const LINKED_FILES = 'x-linked-files'
/** DigitalOcean's has a few thousand. */
const MAX_FILES = 10_000
const READS_AT_ONCE = 8
/** Nothing in them changes a request. */
const ILLUSTRATIONS = /^(examples?|x-code-?samples)$/i
/** The keys of these are names, which may be anything. */
const NAME_MAPS = /^(properties|schemas|definitions|\$defs|parameters|responses)$/

/** An object, and its key whose value is a reference. */
type Site = [holder: Fields, key: string]

function referencesIn(content: unknown): Site[] {
  const sites: Site[] = []
  // YAML's aliases share objects, and a reference must be rewritten only once.
  const keyOf = new Map<unknown, string>([[content, '']])
  for (const [node, ownKey] of keyOf) {
    if (typeof node !== 'object' || node === null) continue
    for (const [key, value] of Object.entries(node) as [string, unknown][]) {
      if (typeof value === 'string') {
        // A discriminator maps to a schema's name or to a reference.
        const isMapping = ownKey === 'mapping' || key === 'defaultMapping'
        if (key === '$ref' || (isMapping && /[#/]|\.(json|ya?ml)$/.test(value)))
          sites.push([node as Fields, key])
      } else if (typeof value === 'object' && (!ILLUSTRATIONS.test(key) || NAME_MAPS.test(ownKey))) {
        if (!keyOf.has(value)) keyOf.set(value, key)
      }
    }
  }
  return sites
}

function withoutFragment(url: URL): string {
  return url.href.split('#')[0]!
}

/** A schema that is a whole file is named after it. */
function nameOf({ pathname }: URL): string {
  return pathname.replace(/^.*\/|\.\w+$/g, '').replace(/\W+/g, '_') || 'file'
}

/** Changes `root`. Gives, by the reference to a file that could not be read, its address and the reason. */
export async function joinLinkedFiles(
  root: Fields,
  url: URL,
  origin: DocumentOrigin,
): Promise<Map<string, string>> {
  const files: Fields = Object.create(null) as Fields
  const problems = new Map<string, string>()
  const places = new Map([[withoutFragment(url), '#']])
  // From OpenAPI 3.2 on, a document may refer to itself by the address that it claims.
  if (typeof root.$self === 'string' && URL.canParse(root.$self)) places.set(root.$self, '#')
  const names = new Set<string>()
  const queue = new PQueue({ concurrency: READS_AT_ONCE })
  let failure: Error | undefined

  function placeOf(file: URL, written: string): string {
    let place = places.get(withoutFragment(file))
    if (place !== undefined) return place
    const name = firstFree(nameOf(file), names)
    places.set(withoutFragment(file), (place = `#/${LINKED_FILES}/${name}`))
    if (names.size > MAX_FILES) failure ??= new Error(`has more than ${MAX_FILES} files`)
    void queue.add(async () => {
      if (failure) return
      try {
        const read = await origin.readLinked(new URL(withoutFragment(file)))
        const content = parseDocument(read.bytes, read.contentType)
        files[name] = content
        rewrite(content, read.url, place)
      } catch (error) {
        if (error instanceof Unavailable)
          failure ??= new Unavailable(`needs ${written}, which ${error.message}`)
        problems.set(place, `${written} (it ${messageOf(error)})`)
      }
    })
    return place
  }

  function rewrite(content: unknown, base: URL, ownPlace: string): void {
    for (const [holder, key] of referencesIn(content)) {
      const [address = '', pointer = ''] = (holder[key] as string).split('#')
      if (!URL.canParse(address, base.href) || (pointer && !pointer.startsWith('/'))) continue
      holder[key] = (address ? placeOf(new URL(address, base), address) : ownPlace) + pointer
    }
  }

  rewrite(root, url, '#')
  await queue.onIdle()
  if (failure) throw failure
  root[LINKED_FILES] = files
  return problems
}
