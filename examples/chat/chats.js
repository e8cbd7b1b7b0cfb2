// Each chat is a file: the model's messages, and the transcript that the page shows. The browser sends neither.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Shop } from './shop.js'

/**
 * @import { CodeModeEvent, CodeModeOutcome, RunRecord } from 'codemode-isolate'
 * @typedef {{ id: number, tool: string, args?: any, status: string, error?: string }} Call
 * @typedef {{ kind: 'program', id: string, code: string, calls: Call[], outcome?: CodeModeOutcome }} Program
 * @typedef {{ kind: 'user' | 'model' | 'problem', text: string } | Program} Entry
 */

/** @type {Record<string, string>} */
const STATUS_OF_STATE = { done: 'ok', failed: 'error', unknown: 'aborted' }

export class Chat {
  /** @type {import('ai').ModelMessage[]} */
  messages = []
  /** @type {Entry[]} */
  entries = []
  onChange = () => {}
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

  get isPaused() {
    return this.entries.some((entry) => entry.kind === 'program' && entry.outcome?.pending)
  }

  /** A crash leaves the old file or the new one. */
  save() {
    const { messages, entries } = this
    writeFileSync(`${this.#file}.new`, JSON.stringify({ messages, entries }))
    renameSync(`${this.#file}.new`, this.#file)
  }

  /** @param {Entry} entry */
  add(entry) {
    this.entries.push(entry)
    this.onChange()
  }

  /** @param {string} text */
  addUserText(text) {
    this.messages.push({ role: 'user', content: text })
    this.add({ kind: 'user', text })
  }

  /** @param {string} text */
  addModelText(text) {
    const last = this.entries.at(-1)
    if (last?.kind !== 'model') return this.add({ kind: 'model', text })
    last.text += text
    this.onChange()
  }

  /**
   * @param {string} toolCallId
   * @param {string} code
   */
  addProgram(toolCallId, code) {
    this.#program(toolCallId).code = code
  }

  /**
   * @param {string} toolCallId
   * @param {CodeModeOutcome} outcome
   */
  noteOutcome(toolCallId, outcome) {
    this.#program(toolCallId).outcome = outcome
  }

  /**
   * @param {string} toolCallId
   * @param {CodeModeEvent} event
   */
  noteEvent(toolCallId, event) {
    if (event.type === 'log') return
    const { calls } = this.#program(toolCallId)
    let call = calls.find(({ id }) => id === event.id)
    if (!call) calls.push((call = { id: event.id, tool: event.tool, status: 'running' }))
    if (event.type === 'call') Object.assign(call, { args: event.args, status: 'running' })
    else Object.assign(call, { status: event.status, error: event.error?.message })
  }

  /** @param {string} toolCallId */
  pausedRunId(toolCallId) {
    return this.#program(toolCallId).outcome?.runId ?? ''
  }

  /**
   * The events of a server that died are lost, but the run's record has those calls too.
   * @param {string} toolCallId
   * @param {RunRecord['calls']} recorded
   */
  noteRecord(toolCallId, recorded) {
    const program = this.#program(toolCallId)
    program.calls = recorded.map(({ tool, args, state, error }, index) => {
      const heard = program.calls.find(({ id }) => id === index + 1)
      if (heard && heard.status !== 'skipped') return heard
      return { id: index + 1, tool, args, status: STATUS_OF_STATE[state] ?? 'skipped', error: error?.message }
    })
  }

  /**
   * The entry of a program that has not ended, for a change. Some providers use an id again in a later turn.
   * @param {string} id
   */
  #program(id) {
    const programs = this.entries.filter((entry) => entry.kind === 'program')
    let program = programs.find((one) => one.id === id && (!one.outcome || one.outcome.pending))
    if (!program) this.entries.push((program = { kind: 'program', id, code: '', calls: [] }))
    this.onChange()
    return program
  }
}

export class Chats {
  /** @type {Map<string, Chat>} Those that are in the middle of a turn. */
  busy = new Map()
  #folder

  /** @param {string} folder */
  constructor(folder) {
    this.#folder = folder
  }

  /** @param {string} id */
  open(id) {
    return this.busy.get(id) ?? new Chat(this.#folder, id)
  }
}
