// Repeatable chance for property tests. `SEEDS=500` runs that many of each, and `SEED=17` only that one.
import { createHash } from 'node:crypto'

export function seeds(count) {
  const { SEED, SEEDS = count } = process.env
  return SEED ? [Number(SEED)] : Array.from({ length: Number(SEEDS) }, (_, index) => index + 1)
}

export function chanceFrom(seed) {
  let drawn = 0
  /** From 0 to `limit - 1`. */
  const below = (limit) => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32LE() % limit
  const pick = (options) => options[below(options.length)]
  const some = (least, most, make) =>
    Array.from({ length: least + below(most - least + 1) }, (_, index) => make(index))
  const shuffled = (items) =>
    items
      .map((item) => [below(2 ** 30), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item)
  return { below, pick, some, shuffled }
}

/** Names the seed in a failure. */
export async function withSeed(seed, check) {
  try {
    return await check()
  } catch (cause) {
    throw new Error(`SEED=${seed}: ${cause.message}`, { cause })
  }
}
