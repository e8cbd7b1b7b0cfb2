// Each chat is a file: the model's messages, and the transcript that the page shows. The browser sends neither.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { Shop } from './shop.js'

/**
 * @import { CodeModeEvent, CodeModeOutcome, RunRecord } from 'codemode-isolate'
 * @typedef {{ id: number, tool: string, args?: any, status: string, error?: string }} Call
 * @typedef {object} Program
 * @property {'program'} kind
 * @property {string} id The model's, for its call of the code tool.
 * @property {string} code
 * @property {Call[]} calls
 * @property {string} [runId]
 * @property {CodeModeOutcome} [outcome]
 * @property {Record<string, boolean>} [decisions] From when they are made until the run has its next outcome.
 * @typedef {{ kind: 'user' | 'model' | 'problem', text: string } | Program} Entry
 */

/** A model answers only what comes last, so it is pointed to a result that has changed further up. */
export const LATE_RESULT =
  'A program that was still running has ended. Its result above is now the final one.'

/** @type {Record<string, string>} */
const STATUS_OF_STATE = { done: 'ok', failed: 'error', unknown: 'aborted' }

export class Chat {
  /** @type {import('ai').ModelMessage[]} */
  messages = []
  /** @type {Entry[]} */
  entries = []
  /** The model has not yet answered the last message or outcome. */
  isOwedAnswer = false
  /** @type {Promise<void> | undefined} */
  turn
  #file

  /**
   * @param {string} folder
   * @param {string} id
   */
  constructor(folder, id) {
    this.id = id
    this.shop = new Shop(join(folder, `${id}.refunds.jsonl`))
    this.#file = join(folder, `${id}.json`)
    if (existsSync(this.#file)) Object.assign(this, JSON.parse(readFileSync(this.#file, 'utf8')))
  }

  get programs() {
    return this.entries.filter((entry) => entry.kind === 'program')
  }

  get unfinishedPrograms() {
    return this.programs.filter(({ outcome }) => outcome?.pending || outcome?.error?.name === 'Running')
  }

  /** A person has to decide. */
  get isPaused() {
    return this.programs.some(({ outcome, decisions }) => outcome?.pending && !decisions)
  }

  get canAnswer() {
    return this.isOwedAnswer && !this.programs.some(({ outcome }) => outcome?.pending)
  }

  get isBusy() {
    return this.canAnswer || this.programs.some(({ decisions }) => decisions)
  }

  /**
   * Runs `work` once the work before it has ended.
   * @param {() => Promise<void>} work
   */
  inTurn(work) {
    const turn = Promise.resolve(this.turn)
      .then(work, work)
      .finally(() => void (this.turn === turn && (this.turn = undefined)))
    return (this.turn = turn)
  }

  /** A crash leaves the old file or the new one. */
  #save() {
    const { messages, entries, isOwedAnswer } = this
    writeFileSync(`${this.#file}.new`, JSON.stringify({ messages, entries, isOwedAnswer }))
    renameSync(`${this.#file}.new`, this.#file)
  }

  /** @param {string} text */
  addUserText(text) {
    this.messages.push({ role: 'user', content: text })
    this.entries.push({ kind: 'user', text })
    this.isOwedAnswer = true
    this.#save()
  }

  /** @param {string} text */
  addModelText(text) {
    const last = this.entries.at(-1)
    if (last?.kind === 'model') last.text += text
    else this.entries.push({ kind: 'model', text })
  }

  /** @param {Error} error */
  addProblem({ message }) {
    this.entries.push({ kind: 'problem', text: stripVTControlCharacters(message).trim() })
  }

  endAnswer() {
    this.isOwedAnswer = false
    this.#save()
  }

  /**
   * False unless they are for exactly the calls of one pause, which nobody has decided yet.
   * @param {Record<string, boolean>} decisions
   */
  decide(decisions) {
    const keys = Object.keys(decisions).sort().join()
    const program = this.programs.find(
      ({ outcome }) =>
        outcome?.pending
          ?.map(({ callId }) => callId)
          .sort()
          .join() === keys,
    )
    if (!program || program.decisions) return false
    program.decisions = decisions
    this.#save()
    return true
  }

  /**
   * Puts a run's new outcome in place of its last, for the page and for the model.
   * @param {Program} program
   * @param {CodeModeOutcome} outcome
   */
  replaceOutcome(program, outcome) {
    for (const { role, content } of this.messages) {
      for (const part of role === 'tool' ? /** @type {any[]} */ (content) : [])
        if (part.output?.value?.runId === program.runId) part.output.value = outcome
    }
    Object.assign(program, { outcome, decisions: undefined })
    if (!outcome.pending && outcome.error?.name !== 'Expired') {
      this.isOwedAnswer = true
      if (this.messages.at(-1)?.role !== 'tool') this.messages.push({ role: 'user', content: LATE_RESULT })
    }
    this.#save()
  }

  /**
   * The entry of the program that the model is waiting for. Some providers use an id again in a later turn.
   * @param {string} id
   */
  programOf(id) {
    let program = this.programs.find((one) => one.id === id && !one.outcome)
    if (!program) this.entries.push((program = { kind: 'program', id, code: '', calls: [] }))
    return program
  }

  /**
   * @param {CodeModeEvent} event
   * @param {string} [toolCallId] Only while the model waits for the run.
   */
  noteEvent(event, toolCallId) {
    const program =
      this.programs.find(({ runId }) => runId === event.runId) ?? (toolCallId && this.programOf(toolCallId))
    if (!program || (event.type !== 'call' && event.type !== 'result')) return
    let call = program.calls.find(({ id }) => id === event.id)
    if (!call) program.calls.push((call = { id: event.id, tool: event.tool, status: 'running' }))
    if (event.type === 'call') Object.assign(call, { tool: event.tool, args: event.args, status: 'running' })
    else Object.assign(call, { status: event.status, error: event.error?.message })
  }

  /**
   * The events of a server that died are lost, but the run's record has those calls too.
   * @param {Program} program
   * @param {RunRecord} run
   */
  noteRecord(program, { calls, outcome }) {
    const recorded = calls.map(({ tool, args, state, error }, index) => {
      const isUnderWay = state === 'unknown' && !outcome
      const status = error?.name === 'ApprovalError' ? 'denied' : (STATUS_OF_STATE[state] ?? 'skipped')
      return { id: index + 1, tool, args, status: isUnderWay ? 'running' : status, error: error?.message }
    })
    // A run that is under way may have got further than its record.
    program.calls = [
      ...recorded,
      ...(outcome
        ? []
        : program.calls.filter(({ id, status }) => id > recorded.length && status === 'running')),
    ]
  }
}

export class Chats {
  /** @type {Map<string, WeakRef<Chat>>} A chat that is in use exists once. Any other is read from its file. */
  #inUse = new Map()
  #folder

  /** @param {string} folder */
  constructor(folder) {
    this.#folder = folder
  }

  /** @param {string} id */
  open(id) {
    const chat = this.#inUse.get(id)?.deref() ?? new Chat(this.#folder, id)
    this.#inUse.set(id, new WeakRef(chat))
    return chat
  }
}
