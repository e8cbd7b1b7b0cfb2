// Ranks a catalog's tools against a query in plain words: the best wording of each idea, summed.
import MiniSearch, { type SearchResult } from 'minisearch'
import { stemmer } from 'stemmer'
import type { ShownTool } from '../declarations/shown-tool.js'
import { type SearchedText, fieldsOf } from './fields.js'
import { hintsOf, type Idea, ideasOf } from './query.js'
import { inSlice, mapInSlices } from './slices.js'
import { compoundNamesIn, isStopWord, wordsOf } from './words.js'

const FIELD_WEIGHTS: Record<string, number> = {
  name: 1,
  summary: 0.9,
  details: 0.45,
  parameters: 0.45,
  parameterNotes: 0.3,
}
/** BM25 prefers short fields. Tools are described at such different lengths that it may only nudge. */
const BM25_EXPONENT = 0.3
/** Keeps a word that one tool happens to use from outweighing the rest of the query. */
const RARITY_DAMPING = 8
/** The most that a tool gains when the query accounts for every word of its name, or of its summary. */
const WHOLE_TITLE_BONUS = 1.2
const MISSPELLING_WEIGHT = 0.6
const MIN_MISSPELT_LENGTH = 4
const MAX_MISSPELT_LENGTH = 30

/** By position in the catalog. */
type Scores = Map<number, number>

export class Ranking {
  private readonly index: MiniSearch
  /** Of every word in the catalog; empty for a stop word. */
  private readonly stems = new Map<string, string>()
  private readonly vocabulary = new Set<string>()
  /** For each tool, the terms of its name and those of its summary. */
  private readonly titles: string[][][] = []
  private readonly scoresByTerm = new Map<string, Scores>()

  static async of(tools: readonly ShownTool[]): Promise<Ranking> {
    const ranking = new Ranking()
    await mapInSlices(await fieldsOf(tools), (fields, id) => ranking.add(id, fields))
    return ranking
  }

  private constructor() {
    this.index = new MiniSearch({
      fields: Object.keys(FIELD_WEIGHTS),
      tokenize: (text) => this.termsOf(text),
      processTerm: (term) => term,
      searchOptions: { boost: FIELD_WEIGHTS, tokenize: (term) => [term] },
    })
  }

  /** Positions in the catalog, best match first. */
  async rank(query: string): Promise<number[]> {
    const ideas = await inSlice(() => ideasOf(query, (stem) => this.vocabulary.has(stem)))
    const hints = hintsOf(query)
    const matches = new Map<number, Map<string, number>>()
    for (const idea of [...ideas, ...hints]) {
      for (const [tool, { wording, score }] of await this.matchIdea(idea)) {
        if (hints.includes(idea) && !matches.has(tool)) continue
        // Two ideas that meet the same word of a tool are one piece of evidence.
        const wordings = matches.get(tool) ?? new Map<string, number>()
        matches.set(tool, wordings.set(wording, Math.max(score, wordings.get(wording) ?? 0)))
      }
    }

    const asked = new Set([...ideas, ...hints].flatMap((idea) => [...idea.keys()].join(' ').split(' ')))
    const shareAsked = (terms: string[]): number =>
      terms.filter((term) => asked.has(term)).length / (terms.length || 1)
    const ranked = await mapInSlices(matches, ([tool, wordings]) => {
      const covered = Math.max(...this.titles[tool]!.map(shareAsked))
      const sum = [...wordings.values()].reduce((total, score) => total + score)
      return { tool, score: sum * (1 + WHOLE_TITLE_BONUS * covered ** 2) }
    })
    ranked.sort((a, b) => b.score - a.score || a.tool - b.tool)
    return ranked.map(({ tool }) => tool)
  }

  private add(id: number, fields: SearchedText): void {
    this.index.add({ id, ...fields })
    this.titles.push([this.termsOf(fields.name), this.termsOf(fields.summary)])
  }

  /** Each term once: that a long text repeats a word says little about the tool. */
  private termsOf(text: string): string[] {
    const terms = new Set<string>()
    for (const word of wordsOf(text).concat(compoundNamesIn(text))) {
      let stem = this.stems.get(word)
      if (stem === undefined) {
        stem = isStopWord(word) ? '' : stemmer(word)
        this.stems.set(word, stem)
        this.vocabulary.add(stem)
      }
      if (stem) terms.add(stem)
    }
    return [...terms]
  }

  /** For each tool, the wording of `idea` that suits it best. */
  private async matchIdea(idea: Idea): Promise<Map<number, { wording: string; score: number }>> {
    const best = new Map<number, { wording: string; score: number }>()
    await mapInSlices(idea, ([wording, weight]) => {
      const terms = wording.split(' ').map((term) => this.scoreTerm(term))
      if (idea.size === 1 && terms.length === 1 && terms[0]!.size === 0)
        terms[0] = this.scoreMisspelling(wording)
      for (const tool of terms[0]!.keys()) {
        if (!terms.every((scores) => scores.has(tool))) continue
        const sum = terms.reduce((total, scores) => total + scores.get(tool)!, 0)
        const score = (weight * sum) / Math.sqrt(terms.length)
        if (score > (best.get(tool)?.score ?? 0)) best.set(tool, { wording, score })
      }
    })
    return best
  }

  private scoreTerm(term: string): Scores {
    if (!this.vocabulary.has(term)) return new Map()
    const scores = this.scoresByTerm.get(term) ?? this.scoreHits(this.index.search(term))
    this.scoresByTerm.set(term, scores)
    return scores
  }

  private scoreMisspelling(term: string): Scores {
    if (term.length < MIN_MISSPELT_LENGTH || term.length > MAX_MISSPELT_LENGTH) return new Map()
    const hits = this.index.search(term, { prefix: true, fuzzy: term.length > 4 && 0.25, maxFuzzy: 2 })
    // With another first letter it is usually another word: "preview" is no slip for "review".
    const likely = hits.filter((hit) => hit.terms.some((found) => found[0] === term[0]))
    return this.scoreHits(likely, MISSPELLING_WEIGHT)
  }

  /** Only a tool's best field counts, and rarity is judged over all fields together. */
  private scoreHits(hits: readonly SearchResult[], weight = 1): Scores {
    const strengths = hits.map(({ match, score }) => {
      const fields = Object.values(match).flat()
      return (
        Math.max(...fields.map((field) => FIELD_WEIGHTS[field]!)) * (score / hits[0]!.score) ** BM25_EXPONENT
      )
    })
    const frequency = strengths.reduce((sum, strength) => sum + strength, RARITY_DAMPING)
    const rarity = Math.log(1 + this.titles.length / frequency)
    return new Map(hits.map((hit, rank) => [hit.id as number, weight * rarity * strengths[rank]!]))
  }
}
