// Saved programs that start by themselves. A schedule is one wake-up, which moves on each time that it has started a job.
import { messageOf, namedError } from '../base/objects.js'
import { checkOptionNames, wrongOption } from '../base/options.js'
import type { Storage } from '../durable/durable-call.js'
import { fromStore } from '../durable/store-errors.js'
import type { Jobs } from '../jobs/jobs.js'
import type { Caller } from '../run/caller.js'
import { sideTool, type WakingStore } from '../stores/features.js'
import type { DueWakeUp } from '../stores/store.js'
import type { Programs } from './programs.js'
import { SHARED, Shelf } from './shelf.js'
import type { ProgramSchedule } from './types.js'

const OWNER = 'programs.schedule'
/** It travels with the wake-up. A program can load more with `loadValue` or a tool. */
const MAX_INPUT_LENGTH = 64 * 1024

/** Part of the stored format, on the shelf and as the wake-up's payload. */
type Schedule = Required<ProgramSchedule>

/** Undefined if there is no such time. */
async function nextTime({ cron, timeZone }: Schedule, afterMs: number): Promise<number | undefined> {
  const { Cron } = await import('croner')
  return new Cron(cron, { timezone: timeZone }).nextRun(new Date(afterMs))?.getTime()
}

async function firstTime(schedule: Schedule): Promise<number> {
  const { cron, timeZone } = schedule
  // The library would take a text with a colon for one date.
  if (typeof cron !== 'string' || cron.includes(':'))
    throw wrongOption(OWNER, 'cron', "a pattern like '0 9 1 * *'", cron)
  try {
    new Intl.DateTimeFormat('en', { timeZone })
  } catch {
    throw wrongOption(OWNER, 'timeZone', "a zone like 'Europe/Paris'", timeZone)
  }
  let atMs
  try {
    atMs = await nextTime(schedule, Date.now())
  } catch (cause) {
    throw new TypeError(
      `${OWNER}: cron ${JSON.stringify(cron)} is no pattern: ${messageOf(cause).replace(/^CronPattern: /, '')}`,
      { cause },
    )
  }
  if (atMs === undefined) throw new TypeError(`${OWNER}: cron ${JSON.stringify(cron)} names no time to come`)
  return atMs
}

export class Schedules {
  /** A record is there only while its wake-up is: it is saved after that, and deleted before it. */
  private readonly shelf: Shelf<Schedule>
  private readonly store: WakingStore

  constructor(
    private readonly storage: Storage,
    private readonly programs: Programs,
    private readonly jobs: Jobs,
  ) {
    this.shelf = new Shelf(storage, 'schedules')
    this.store = storage.store as WakingStore
  }

  listen(): void {
    this.jobs.listen(sideTool(this.storage.tool, 'schedules'), (wakeUp) => this.fire(wakeUp))
  }

  async set(name: string, given: ProgramSchedule, caller: Caller): Promise<{ next: Date }> {
    checkOptionNames(OWNER, given, ['cron', 'timeZone', 'input'])
    const { cron, timeZone = 'UTC' } = given
    const schedule = { cron, timeZone, input: this.programs.asData(given.input) }
    const atMs = await firstTime(schedule)
    if (JSON.stringify(schedule.input).length > MAX_INPUT_LENGTH)
      throw namedError(
        'LimitError',
        `${OWNER}: the input has more than ${MAX_INPUT_LENGTH} characters of JSON`,
      )
    await this.programs.launchOf(name, schedule.input, caller)

    const conversation = caller.conversation ?? SHARED
    // Hosts set their schedules as they start, and a new wake-up would take the place of one that is due.
    if (JSON.stringify(await this.shelf.get(conversation, name)) === JSON.stringify(schedule))
      return { next: new Date(atMs) }
    await this.shelf.delete(conversation, name)
    const wakeUp = { key: name, atMs, payload: schedule }
    await fromStore(
      () => this.store.addWakeUp(this.shelf.scopeOf(conversation), wakeUp),
      this.storage.timeout,
    )
    await this.shelf.put(conversation, name, schedule)
    return { next: new Date(atMs) }
  }

  async remove(name: string, conversation = SHARED): Promise<boolean> {
    await this.shelf.delete(conversation, name)
    return fromStore(
      () => this.store.removeWakeUp(this.shelf.scopeOf(conversation), name),
      this.storage.timeout,
    )
  }

  get(name: string, conversation = SHARED): Promise<Schedule | undefined> {
    return this.shelf.get(conversation, name)
  }

  /** If it throws, as on a host that lacks a tool, the wake-up comes again with the same time. */
  private async fire({
    scope: { conversation },
    key: name,
    atMs,
    payload,
  }: DueWakeUp): Promise<{ atMs: number } | undefined> {
    const schedule = payload as Schedule
    const isSaved = (await this.programs.library.find(conversation || undefined, name)) !== undefined
    if (isSaved) {
      const { code, caller } = await this.programs.launchOf(
        name,
        schedule.input,
        await this.jobs.callerFor(conversation),
      )
      // A wake-up may come twice, and then joins the run that has its key.
      await this.jobs.start({ code }, { ...caller, key: `schedule ${name}@${atMs}` })
    }
    // All the times that passed while no host was up have led to this one run.
    const next = isSaved ? await nextTime(schedule, Math.max(atMs, Date.now())) : undefined
    if (next !== undefined) return { atMs: next }
    await this.shelf.delete(conversation, name)
    return undefined
  }
}
