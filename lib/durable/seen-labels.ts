// The labels that each conversation has met. Callers without a conversation cannot be told apart, so they share theirs.
import { randomHex } from '../base/ids.js'
import type { SeenLabels } from '../run/policy.js'
import { sideScope } from '../stores/features.js'
import type { CodeModeStore } from '../stores/store.js'
import { fromStore } from './store-errors.js'

const MAX_STORED_BYTES = 2 ** 20
/** With these, a label that 100,000 conversations have met is wrongly seen by 5 in a million others. */
const FILTER_BITS = 2 ** 23
const HASHES = 4

/** Each label is a key of its own, so that hosts which add labels at once lose none. */
export function labelsInStore(store: CodeModeStore, tool: string, timeoutMs: number): SeenLabels {
  const scopeOf = (conversation = '') => sideScope({ tool, conversation }, 'labels')
  return {
    of: async (conversation) =>
      (await fromStore(() => store.listValues(scopeOf(conversation)), timeoutMs)).map(({ key }) => key),
    async add(conversation, label) {
      // A chat may go on after its runs have expired. What nobody can erase must expire all the same.
      const options = { keep: conversation !== undefined }
      const save = async (): Promise<void> => {
        if (
          !(await store.saveValue(scopeOf(conversation), label, Uint8Array.of(1), MAX_STORED_BYTES, options))
        )
          throw new Error('the conversation has too many labels')
      }
      await fromStore(save, timeoutMs)
    },
  }
}

/** A Bloom filter for each label. Unlike a cache, it stays within its memory without ever forgetting. */
export function labelsInMemory(): SeenLabels {
  const filters = new Map<string, Uint8Array>()
  let seeds: number[] | undefined

  function bitsOf(conversation = ''): number[] {
    seeds ??= Array.from({ length: HASHES }, () => parseInt(randomHex(4), 16))
    return seeds.map((seed) => {
      let hash = seed
      for (let at = 0; at < conversation.length; at++) {
        hash = Math.imul(hash ^ conversation.charCodeAt(at), 0x9e3779b1)
        hash ^= hash >>> 15
      }
      return (Math.imul(hash, 0x85ebca6b) >>> 9) % FILTER_BITS
    })
  }

  return {
    of(conversation) {
      const bits = bitsOf(conversation)
      const met = [...filters].filter(([, filter]) =>
        bits.every((bit) => filter[bit >> 3]! & (1 << (bit & 7))),
      )
      return Promise.resolve(met.map(([label]) => label))
    },
    add(conversation, label) {
      if (!filters.has(label)) filters.set(label, new Uint8Array(FILTER_BITS / 8))
      for (const bit of bitsOf(conversation)) filters.get(label)![bit >> 3]! |= 1 << (bit & 7)
      return Promise.resolve()
    },
  }
}
