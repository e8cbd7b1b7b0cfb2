// How names, descriptions and queries become comparable words.

const STOP_WORDS = new Set(
  `a an the of to in on at by for from with into onto and or but if as is are was were be been being am it its
  this that these those there here i my we us you our your their them they he she his her do does did can could
  would should will shall may might must please want need like just some any so than then s t d m ll ve how what
  which when where why whether has have had about up out off still given else one not no`.split(/\s+/),
)

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word)
}

/** Scripts that are written without spaces. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu

function characterPairs(run: string): string {
  const characters = [...run]
  const pairs = characters.slice(1).map((second, index) => characters[index] + second)
  return ` ${pairs.join(' ') || run} `
}

/** Lower-case words, with identifiers split: `listHTTPServers` gives list, http, servers. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z](?!s\b)[a-z])/g, '$1$2 ').toLowerCase()
  if (!/[\u0080-\uffff]/.test(spaced)) return spaced.match(/[a-z\d]+/g) ?? []
  const unaccented = spaced
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize()
  return unaccented.replace(UNSPACED, characterPairs).match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
}

/** Names such as GitHub and JavaScript, which people also type as one word. */
export function compoundNamesIn(text: string): string[] {
  return (text.match(/\b[A-Z][a-z]+[A-Z][A-Za-z]*/g) ?? []).map((name) => name.toLowerCase())
}
