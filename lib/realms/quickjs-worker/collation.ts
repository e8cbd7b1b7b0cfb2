// QuickJS's `localeCompare` goes by code point, which sorts "Zoe" before "adam". This follows V8's default order
// for Latin text: by letters first, then by accents, then lower case before upper.

/** As the Unicode Collation Algorithm orders them, all before the digits. */
const SIGNS = '\t\n\r _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$'
/** Sorting asks about each text many times. */
const MAX_REMEMBERED = 20_000
const MAX_REMEMBERED_LENGTH = 200

const order = (left: string, right: string): number => (left < right ? -1 : left > right ? 1 : 0)

function weigh(character: string): string {
  const rank = SIGNS.indexOf(character)
  return rank < 0 ? character : String.fromCharCode(rank + 1)
}

export function installCollation(): void {
  const remembered = new Map<string, string>()

  function lettersOf(text: string): string {
    let letters = remembered.get(text)
    if (letters !== undefined) return letters
    letters = text
      .normalize('NFD')
      .toLowerCase()
      .replace(/[\u0300-\u036f]/g, '')
      .replace(/[^a-z0-9]/g, weigh)
    if (remembered.size < MAX_REMEMBERED && text.length <= MAX_REMEMBERED_LENGTH)
      remembered.set(text, letters)
    return letters
  }

  function compare(left: string, right: string): number {
    const byLetters = order(lettersOf(left), lettersOf(right))
    if (byLetters !== 0 || left === right) return byLetters
    const [first, second] = [left.normalize('NFD'), right.normalize('NFD')]
    return order(first.toLowerCase(), second.toLowerCase()) || order(second, first)
  }

  String.prototype.localeCompare = function (this: unknown, other: unknown): number {
    return compare(`${this as string}`, `${other as string}`)
  }
}
