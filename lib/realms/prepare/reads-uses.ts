// What a program does with the values of its data, where JavaScript gives a wrong answer for the wrong kind of value.
import type { DataUse, Literal } from './contract.js'
import { sourceFact } from './reads-found.js'
import { both, type Choice, type Data, type Guard, termsOf, type Value } from './reads-values.js'
import { Cursor } from './text.js'

const MAX_USES = 100
const MAX_LITERALS = 32
/** No longer value is kept by csrc/checks/shape_scan.c. */
const MAX_LITERAL_LENGTH = 46

/** Where the walk is. */
export interface Position {
  offset: number
  when: Guard
}

interface Use extends Position {
  kind: DataUse['kind']
  data: Data
  casing?: Choice['casing']
  other?: Data
  /** By their JSON. */
  literals: Map<string, Omit<Literal, 'json'>>
}

type DataChoice = Choice & { thing: Data }

/** Empty if the value may also be something that the program computed, such as `Number(row.fee)`. */
function placesOf(value: Value): DataChoice[] {
  const places = value.filter((choice): choice is DataChoice => choice.thing.kind === 'data')
  const isPlain = value.every(({ thing }) => thing.kind === 'data' || thing.kind === 'literal')
  return isPlain && places.every(({ casing }) => casing === places[0]!.casing) ? places : []
}

function solePlaceOf(value: Value): DataChoice | undefined {
  const [place, another] = placesOf(value)
  return another ? undefined : place
}

/** As a running total is, which starts from a number. */
function isNumber(value: Value): boolean {
  const types = value.flatMap(({ thing }) => (thing.kind === 'literal' ? typeof thing.value : []))
  return (
    types.includes('number') && !types.includes('string') && value.every(({ thing }) => thing.kind !== 'data')
  )
}

export class Uses {
  private readonly uses = new Map<Data, Use[]>()

  constructor(private readonly position: () => Position) {}

  /** `isLoose` if a number and its digits count as equal. */
  compare(first: Value, second: Value, isLoose = false): void {
    this.compareWithLiterals(first, second, isLoose)
    this.compareWithLiterals(second, first, isLoose)
    const [one, other] = [solePlaceOf(first), solePlaceOf(second)]
    if (one && other && !isLoose) this.note('joins', one, other.thing)
  }

  add(first: Value, second: Value): void {
    const addend = isNumber(first) ? second : isNumber(second) ? first : []
    const place = solePlaceOf(addend)
    if (place) this.note('adds', place)
    const [term] = termsOf(addend)
    if (term && !term.root.isPaged) this.note('totals', { thing: term, when: [] })
  }

  /** The value is taken as a boolean, or as a time in milliseconds. */
  convert(kind: 'tests' | 'dates', value: Value): void {
    const place = solePlaceOf(value)
    if (place) this.note(kind, place)
  }

  /** `isChanged` tells the places whose values the program may have replaced. */
  toFacts(text: string, isChanged: (data: Data) => boolean): DataUse[] {
    const lineAt = (offset: number): number => new Cursor(text).moveTo(offset).line
    return [...this.uses.values()]
      .flatMap((uses) =>
        // Before a comparison, a test only asks whether there is a value.
        uses.some(({ kind }) => kind === 'equals') ? uses.filter(({ kind }) => kind !== 'tests') : uses,
      )
      .filter(({ data, other }) => !isChanged(data) && !(other && isChanged(other)))
      .slice(0, MAX_USES)
      .map(({ kind, offset, data, when, casing, other, literals }) => ({
        kind,
        line: lineAt(offset),
        ...sourceFact({ data, when }),
        ...(other && { other: other.path }),
        ...(kind === 'equals' && {
          casing,
          literals: [...literals].map(([json, rest]) => ({ json, ...rest })),
        }),
      }))
  }

  private compareWithLiterals(subject: Value, other: Value, isLoose: boolean): void {
    if (other.some(({ thing }) => thing.kind === 'data')) return
    const places = placesOf(subject)
    for (const { thing } of other) {
      if (thing.kind !== 'literal' || String(thing.value).length > MAX_LITERAL_LENGTH) continue
      const json = JSON.stringify(thing.value ?? null)
      for (const place of places) {
        const { literals } = this.note('equals', place)
        // With several places, the literal may be meant for the type of another.
        if (literals.size < MAX_LITERALS)
          literals.set(json, isLoose || places.length > 1 ? { loose: true } : {})
      }
    }
  }

  private note(kind: Use['kind'], { thing: data, when: arrival, casing }: DataChoice, other?: Data): Use {
    const { offset, when: here } = this.position()
    const when = both(here, arrival)
    const uses = this.uses.get(data) ?? []
    this.uses.set(data, uses)
    let use = uses.find((old) => old.kind === kind && old.casing === casing && old.other === other)
    if (!use) uses.push((use = { kind, offset, when, data, casing, other, literals: new Map() }))
    else if (when.length < use.when.length) use.when = when
    return use
  }
}
