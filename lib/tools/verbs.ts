// What a tool's name says about whether it writes. A write taken for a read may be made twice, while a read taken for
// a write only costs a turn, so every doubt is settled as "write".

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/))

const READING = setOf('get list search find fetch read lookup retrieve describe count show view')
/** The others are as often nouns, as in `page_view` and `stock_count`. */
const READING_AFTER_PREFIX = setOf('get list search find fetch read lookup retrieve describe')

/** They may write, as `query` may, but in the name of a GET they show that it only asks. */
const INQUIRING = setOf('can check details download history query status validate watch')

/** They are verbs wherever they stand. */
const WRITING =
  setOf(`accept acknowledge ack acquire activate add allocate append apply approve assign attach ban buy
  cancel clear confirm consume create deactivate decline decrement delete dequeue deregister destroy detach disable
  disconnect dismiss edit enable enqueue enroll erase evict execute expire flush generate increment insert install
  invalidate kick kill logoff logout modify overwrite pay persist pop provision prune publish purge put reboot redeem
  regenerate register reject remove rename renew reopen replace resend reserve reset restart restore resume revert
  revoke rollback rotate save sell send shutdown signout signup submit subscribe suspend terminate toggle truncate
  unarchive unassign unban unblock unfollow uninstall unlink unlock unpin unpublish unregister unset unsubscribe update
  upsert wipe withdraw write`)
/** They are verbs at the start or the end of a name (`refundOrder`, `order.refund`), and nouns in `getRefund`. */
const WRITING_OR_NOUN =
  setOf(`archive block book capture change charge checkout claim clone close commit complete copy
  deploy deposit drop finish fix follow forward grant import invite join leave lock mark merge move mute notify patch
  pause pin place process purchase push refresh refund reply resolve retry run set share ship sign start stop sync
  transfer trigger upgrade upload void vote`)
/** They are verbs only where nothing else can stand, as in `findAndOrder`. */
const MOSTLY_NOUNS =
  setOf(`bill cache call comment credit debit email file flag invoice issue label link log mail message
  open order post print record release report request schedule star store tag text track`)
const CONJUNCTIONS = setOf('and or then')

const MAX_PREFIX_WORDS = 3

function wordsOf(name: string): string[] {
  const spaced = name.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, ' ').toLowerCase()
  const joined = spaced.replace(
    /(?<!\p{L})(log|sign|shut|roll|look)\P{L}(out|off|up|down|back)(?!\p{L})/gu,
    '$1$2',
  )
  return joined.match(/\p{L}+/gu) ?? []
}

function mayBeWritingVerb(word: string): boolean {
  return WRITING.has(word) || WRITING_OR_NOUN.has(word) || MOSTLY_NOUNS.has(word)
}

/** `findAndShred` does a second thing, whatever it is. `getNameAndAddress` does not. */
function hasSecondAction(words: string[]): boolean {
  return words.some((word, index) => {
    const next = words[index + 1]
    if (!CONJUNCTIONS.has(word) || next === undefined || READING.has(next)) return false
    return mayBeWritingVerb(next) || READING.has(words[index - 1] ?? '')
  })
}

/** Whether a name says that it changes something, as `auth.revoke`, `refundOrder` and `getOrCreate` do. */
export function hasWritingVerb(name: string): boolean {
  const words = wordsOf(name)
  if (words.some((word) => WRITING.has(word)) || hasSecondAction(words)) return true
  // `mark_read` and `clone_list` write, but `get_commit` and `commit_list_files` do not.
  if (words.slice(0, -1).some((word) => READING.has(word))) return false
  return words.length > 1 && [words[0]!, words.at(-1)!].some((word) => WRITING_OR_NOUN.has(word))
}

/**
 * Like `hasWritingVerb`, for what is a read unless its name says otherwise, as a GET is. A writing word in the name of a
 * resource (`getPayRun`, `PurchaseOrders_Query`) does not count. Nor, if it `mayBeNoun`, does one such as `refund`.
 */
export function commandsWrite(name: string, mayBeNoun = false): boolean {
  const parts = name.replace(/UsingGET(_\d+)?$/, '').split(/[./:]|(?<=\p{Ll})_(?=\p{Lu})/u)
  const words = wordsOf(parts.at(-1)!)
  const [first = ''] = words
  if (WRITING.has(first) || (first === 'set' && words.length > 1)) return true
  if (words.some((word, index) => CONJUNCTIONS.has(word) && WRITING.has(words[index + 1] ?? ''))) return true
  if (words.some((word) => READING.has(word) || INQUIRING.has(word))) return false
  if (words.some((word) => WRITING.has(word))) return true
  const hasObject = parts.length > 1 || words.length > 1
  return !mayBeNoun && hasObject && [first, words.at(-1) ?? ''].some((word) => WRITING_OR_NOUN.has(word))
}

const isPlural = (word = ''): boolean => /[^su]s$/.test(word)

/** `github_list_issues` and `users.get`, but neither `mailing_list_optin` nor `wishListItems`. */
function readsAfterPrefix(name: string): boolean {
  const parts = name.split(/[^\p{L}\d]+/u).map(wordsOf)
  const at = parts.findIndex(([first = '']) => READING_AFTER_PREFIX.has(first))
  if (at < 0) return false
  const prefix = parts.slice(0, at).flat()
  const [verb, ...rest] = parts.slice(at).flat()
  if (prefix.length > MAX_PREFIX_WORDS || prefix.some(mayBeWritingVerb)) return false
  if (verb === 'get') return true
  // The verb may be a noun or a state, as in `saved_search_run` and `messages_read`.
  if (WRITING_OR_NOUN.has(rest.at(-1) ?? '') || (verb === 'read' && rest.length === 0)) return false
  if (verb !== 'list') return true
  return rest.length === 0 ? isPlural(prefix.at(-1)) : isPlural(rest.at(-1)) && !WRITING_OR_NOUN.has(rest[0]!)
}

/** Whether a name starts with a plain reading verb, perhaps after a service's name, and holds no writing one. */
export function isReadingName(name: string): boolean {
  const words = wordsOf(name)
  // To list a thing for sale is to offer it.
  if (hasWritingVerb(name) || / for (sale|rent|auction)\b/.test(words.join(' '))) return false
  return READING.has(words[0] ?? '') || readsAfterPrefix(name)
}
