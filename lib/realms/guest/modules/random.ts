// `Math.random`, as a function of the run's seed and the turn's stream. The generator is SFC32.
import type { GlobalsModule, Kit, Turn } from '../kit.js'

/** The seed's words before these are the key of `crypto`, which no output here may give away. */
const FIRST_WORD = 8
const WARM_UP_ROUNDS = 15

export default function random(kit: Kit): GlobalsModule {
  const [wordA, wordB, wordC] = [0, 1, 2].map(
    (at) => parseInt(kit.seed.substr((FIRST_WORD + at) * 8, 8), 16) | 0,
  ) as [number, number, number]
  const state = new Int32Array(4) as Int32Array & Record<0 | 1 | 2 | 3, number>
  let turn: Turn | undefined

  function next(): number {
    const sum = (state[0] + state[1] + state[3]++) | 0
    state[0] = state[1] ^ (state[1] >>> 9)
    state[1] = state[2] + (state[2] << 3)
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum
    return sum
  }

  Math.random = function random(): number {
    if (turn !== kit.turn) {
      turn = kit.turn
      state[0] = wordA
      state[1] = wordB
      state[2] = wordC ^ turn.stream
      state[3] = 1
      for (let round = 0; round < WARM_UP_ROUNDS; round++) next()
    }
    return ((next() >>> 6) * 2 ** 27 + (next() >>> 5)) / 2 ** 53
  }
  return {}
}
