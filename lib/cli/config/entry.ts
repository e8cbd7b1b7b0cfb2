// The members of one server's or API's entry, and which of them nothing has read.
import { distance } from 'fastest-levenshtein'
import { report } from '../io/report.js'
import type { JsonNode, Members } from './json-node.js'

/** Keys of other clients that describe an entry, and ask for nothing. */
const DESCRIPTIVE =
  /^([$_/].*|name|title|description|comments?|notes?|icon\w*|source|version|gallery|id|tags)$/i
const MUST_BE_SPELT = [
  'requireApproval',
  'needsApproval',
  'disabledTools',
  'excludeTools',
  'includeTools',
  'allowedTools',
  'labels',
  'command',
  'args',
  'headers',
  'disabled',
]

/** `disabled_tools` and `disabledTools` are one key. */
function plain(key: string): string {
  return key.replace(/[-_](.)/g, (_, letter: string) => letter.toUpperCase())
}

export class ConfigEntry {
  private readonly members: Members
  private readonly unread: Members

  constructor(readonly node: JsonNode) {
    this.members = node.members()
    this.unread = new Map(this.members)
  }

  /** The members that have one of these keys. */
  all(...keys: string[]): JsonNode[] {
    return this.spellingsOf(keys).map((key) => this.take(key))
  }

  /** The first of them. Any other stays unread, and so is reported. */
  get(...keys: string[]): JsonNode | undefined {
    const [key] = this.spellingsOf(keys)
    return key === undefined ? undefined : this.take(key)
  }

  has(...keys: string[]): boolean {
    return keys.some((key) => this.members.has(key))
  }

  get isSwitchedOff(): boolean {
    return this.get('disabled')?.boolean() === true || this.get('enabled')?.boolean() === false
  }

  /** Other clients add keys of their own, so unknown ones pass, though not in silence. A misspelt guard must not. */
  finish(): void {
    for (const [key, member] of this.unread) {
      const meant = MUST_BE_SPELT.find(
        (known) =>
          known !== key && distance(key.toLowerCase(), known.toLowerCase()) <= Math.ceil(known.length / 5),
      )
      if (meant && !DESCRIPTIVE.test(key)) throw member.error(`is not a known key. Did you mean "${meant}"?`)
    }
    for (const [key, member] of this.unread) {
      const advice = /approv|allow|trust|confirm/i.test(key)
        ? '. To be asked before a call, use "requireApproval"'
        : ''
      if (!DESCRIPTIVE.test(key)) report(member.describe(`has no effect here${advice}`))
    }
  }

  private spellingsOf(keys: string[]): string[] {
    return keys.flatMap((wanted) => [...this.members.keys()].filter((key) => plain(key) === wanted))
  }

  private take(key: string): JsonNode {
    this.unread.delete(key)
    return this.members.get(key)!
  }
}
