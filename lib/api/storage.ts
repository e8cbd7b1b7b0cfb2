// Joins a config's `store` to a code mode.
import type { Entry } from '../adapters/shared/entry.js'
import { type Fields, isObject } from '../base/objects.js'
import { wrongOption } from '../base/options.js'
import type { Core } from '../core/core.js'
import type { Storage } from '../durable/durable-call.js'
import { storedRuns } from '../durable/runs.js'
import { storeError } from '../durable/store-errors.js'
import { Values } from '../durable/values.js'
import { WriteBook } from '../durable/write-book.js'
import type { DurableRuns } from '../run/types.js'
import { eraseConversation, needVersion2 } from '../stores/features.js'
import type { Builtin } from '../tools/builtin.js'
import type { ModeSettings } from './config.js'
import { callerReader } from './caller.js'

const KEY = { type: 'string', minLength: 1, maxLength: 200 }

const books = new WeakMap<ModeSettings, WriteBook>()

/** What a code mode has in place of a store. All its tool sets share one. */
export function bookOf(settings: ModeSettings): WriteBook {
  if (!books.has(settings)) books.set(settings, new WriteBook(settings.limits.maxJournalBytes))
  return books.get(settings)!
}

/** Undefined without a store. */
export function storageOf(settings: ModeSettings, core: Core): Storage | undefined {
  const { id, store, timeout, limits, live } = settings
  if (!store) return undefined
  const callerOf = callerReader(settings)
  const conversationOf: Storage['conversationOf'] = (context) => callerOf(context).conversation
  const values = new Values(store, id, limits.maxValueBytes, timeout)
  return {
    store,
    values,
    core,
    live,
    tool: id,
    timeout,
    maxJournalBytes: limits.maxJournalBytes,
    conversationOf,
  }
}

export function valueBuiltins({ values }: Storage): Builtin[] {
  const keyOf = (input: unknown): string => (input as { key: string }).key
  return [
    {
      name: 'saveValue',
      input: { type: 'object', properties: { key: KEY, value: {} }, required: ['key', 'value'] },
      gather: (key, value) => (isObject(key) && value === undefined ? key : { key, value }),
      run: (input, { conversation, labels }) =>
        values.save(conversation, keyOf(input), JSON.stringify((input as Fields).value), {
          labels: labels?.ofRun,
        }),
    },
    {
      name: 'loadValue',
      input: { type: 'object', properties: { key: KEY }, required: ['key'] },
      gather: (key) => (isObject(key) ? key : { key }),
      async run(input, scope) {
        const { value, labels } = await values.load(scope.conversation, keyOf(input))
        scope.labels?.add(labels)
        return value
      },
    },
    {
      name: 'listValues',
      input: { type: 'object' },
      gather: () => ({}),
      async run(_input, { conversation, labels }) {
        // A key is text too, and which run has saved it is not kept.
        labels?.add(await labels.ofConversation())
        return values.keys(conversation)
      },
    },
  ]
}

/** `forget` drops what this process remembers of a conversation. */
export function durableRuns(
  storage: Storage,
  entry: Entry,
  forget: (conversation: string) => void,
): DurableRuns {
  const { values, conversationOf } = storage
  function checkKey(owner: string, key: unknown): void {
    if (typeof key !== 'string') throw wrongOption(owner, 'key', 'a string', key)
  }
  return {
    resume: async (runId, decisions, context) =>
      entry.stored!.resume(runId, decisions, entry.callerOf(context)),
    undo: async (runId, context) => entry.stored!.undo(runId, entry.callerOf(context)),
    runs: storedRuns(storage),
    values: {
      async get(key, context) {
        checkKey('values.get', key)
        return values.get(conversationOf(context), key)
      },
      list: async (context) => values.keys(conversationOf(context)),
      async delete(key, context) {
        checkKey('values.delete', key)
        return values.delete(conversationOf(context), key)
      },
    },
    async erase(context) {
      const { store, tool } = storage
      const conversation = conversationOf(context)
      if (conversation === undefined)
        throw new Error(
          "erase: nothing was erased, as this context names no conversation: see the code mode's `conversation`",
        )
      needVersion2(store, 'erase')
      const erase = (): Promise<void> => {
        forget(conversation)
        // Without a timeout, since a long history may take long.
        return eraseConversation(store, { tool, conversation }).catch((thrown) =>
          Promise.reject(storeError(thrown)),
        )
      }
      const ending = storage.live.endRunsOf(conversation)
      // At once, so that `onOutcome` finds nothing to tell of, and again for what the runs stored as they ended.
      await Promise.all([erase(), ...ending])
      if (ending.length > 0) await erase()
    },
  }
}
