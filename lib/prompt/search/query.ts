// Reads a query as a list of ideas, each of which a tool may express in several ways.
import { stemmer } from 'stemmer'
import { THESAURUS } from './thesaurus.js'
import { isStopWord, wordsOf } from './words.js'

/** How much each wording counts, by its stems joined with spaces. */
export type Idea = Map<string, number>

const SYNONYM_WEIGHT = 0.85
const SUGGESTION_WEIGHT = 0.68
/** For what the form of a query implies and none of its words says. */
const HINT_WEIGHT = 0.5
/** In "remove a star", `unstar` stands for two words. */
const UNDOING_WEIGHT = 1.5
const MAX_PHRASE_WORDS = 3
const MAX_WORDS = 48

const HINTS: readonly (readonly [RegExp, readonly string[]])[] = [
  [
    /^(what|which|who|whose|when|where|why|is|are|was|were|did|does|has|have|any)\b/i,
    ['get', 'list', 'retrieve', 'read'],
  ],
  [/^(file|log|raise|open|draft|cut|report|start) an? /i, ['create', 'add']],
  // A bare plural, as in "open bugs in the repo", asks for several things.
  [/^(\w+ ){0,2}\w+[^\Wsui]s($| (in|on|of|for|by|from|with|that)\b)/i, ['list', 'search']],
  [/\b(my|i|mine)\b/i, ['me', 'self', 'authenticated']],
]

/** A value in a query says what kind of thing is meant. Its own words would only mislead. */
const VALUES: readonly (readonly [RegExp, string])[] = [
  [/\S+@\S+\.\w+/g, 'email'],
  [/https?:\S+|\bwww\.\S+|\blocalhost\S*|\S+\.(com|org|net|io|dev)\b\S*/gi, 'url'],
  [/\S+\.(md|txt|json|ya?ml|toml|csv|pdf|png|jpg|[jt]sx?|py|go|rs|java|html|css)\b/gi, 'file'],
  [/\bthe (?:\w+ ){1,2}(button|link|checkbox)\b/gi, '$1'],
]
/** "Show me the file" is not about me. */
const ASKING_ME = /\b(show|tell|give|get|find|fetch|help|let) me (?=\w)/gi
const PARTICLE = /^(up|down|off|out|over|away|back|into|to)$/
const UNDOING = /\b(remove|undo|stop|cancel|revert|no longer|take)\b/i

let related: Map<string, Idea> | undefined

function keyOf(words: readonly string[]): string {
  return words.map((word) => stemmer(word)).join(' ')
}

function wordingOf(words: readonly string[]): string {
  return keyOf(words.filter((word) => !isStopWord(word)))
}

function addWording(idea: Idea, wording: string, weight: number): void {
  if (wording) idea.set(wording, Math.max(weight, idea.get(wording) ?? 0))
}

function readThesaurus(): Map<string, Idea> {
  const ideas = new Map<string, Idea>()
  for (const line of THESAURUS.split('\n').filter(Boolean)) {
    const [synonyms = [], suggested = []] = line.split('>').map((list) => list.split(',').map(wordsOf))
    for (const key of synonyms.map(keyOf)) {
      const idea = ideas.get(key) ?? new Map<string, number>()
      ideas.set(key, idea)
      for (const words of synonyms) addWording(idea, wordingOf(words), SYNONYM_WEIGHT)
      for (const words of suggested) addWording(idea, wordingOf(words), SUGGESTION_WEIGHT)
    }
  }
  return ideas
}

/** English lets a verb's object split it: "hand the ticket over" is read as "hand over the ticket". */
function withPhrasesJoined(words: string[], thesaurus: Map<string, Idea>): string[] {
  const [verb = ''] = words
  const end = words.findIndex((word) => PARTICLE.test(word) && thesaurus.has(keyOf([verb, word])))
  return end > 1 ? [verb, words[end]!, ...words.slice(1, end), ...words.slice(end + 1)] : words
}

/** `isIndexed` says whether any tool uses a stem. */
export function ideasOf(query: string, isIndexed: (stem: string) => boolean): Idea[] {
  const thesaurus = (related ??= readThesaurus())
  const text = VALUES.reduce(
    (rest, [value, kind]) => rest.replace(value, kind),
    query.replace(ASKING_ME, '$1 '),
  )
  const words = withPhrasesJoined(wordsOf(text).slice(0, MAX_WORDS), thesaurus)
  const ideas = new Map<string, Idea>()

  for (let start = 0, length; start < words.length; start += length) {
    length = Math.min(MAX_PHRASE_WORDS, words.length - start)
    while (length > 1 && !thesaurus.has(keyOf(words.slice(start, start + length)))) length--
    let phrase = words.slice(start, start + length)

    const pair = words.slice(start, start + 2)
    const mayBeOneWord = length === 1 && pair.length === 2 && !isStopWord(pair[0]!) && pair[1]!.length > 2
    const isOneWord = mayBeOneWord && isIndexed(stemmer(pair.join('')))
    if (isOneWord) [phrase, length] = [[pair.join('')], 2]

    const idea = new Map(phrase.length === 1 && isStopWord(phrase[0]!) ? [] : thesaurus.get(keyOf(phrase)))
    addWording(idea, wordingOf(phrase), 1)
    if (isOneWord) addWording(idea, wordingOf(pair), SYNONYM_WEIGHT)
    if (UNDOING.test(query)) {
      for (const wording of [...idea.keys()])
        if (isIndexed(`un${wording}`)) addWording(idea, `un${wording}`, UNDOING_WEIGHT)
    }
    if (idea.size > 0) ideas.set(keyOf(phrase), idea)
  }
  return [...ideas.values()]
}

/** Ideas that reorder the tools that match, but are no match by themselves. */
export function hintsOf(query: string): Idea[] {
  return HINTS.filter(([form]) => form.test(query)).map(
    ([, words]) => new Map(words.map((word) => [stemmer(word), HINT_WEIGHT])),
  )
}
