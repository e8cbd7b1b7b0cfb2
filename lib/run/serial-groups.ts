// Makes a serial group's calls run one at a time across all runs and code modes. Within a run the core's lanes do.

/** The least time for which a call that ignores its abort signal holds its group. */
const MIN_GRACE_MS = 1000

/** Those who wait, by group. A group that nobody holds has no entry. */
const queues = new Map<string | object, (() => void)[]>()

export interface GroupHolder {
  /** Fires when its run ends early. */
  signal: AbortSignal
  timeoutMs: number
  onWait(waits: boolean): void
}

/** A call that outlives its run holds the group for another timeout, so that one that hangs cannot block for good. */
export async function inSerialGroup(
  group: string | object,
  holder: GroupHolder,
  action: () => unknown,
): Promise<unknown> {
  const queue = queues.get(group)
  if (queue) {
    holder.onWait(true)
    await new Promise<void>((resolve) => queue.push(resolve))
    holder.onWait(false)
  } else queues.set(group, [])

  let held = true
  let grace: ReturnType<typeof setTimeout> | undefined
  function release(): void {
    const next = held && queues.get(group)?.shift()
    if (next) next()
    else if (held) queues.delete(group)
    held = false
  }
  function startGrace(): void {
    grace = setTimeout(release, Math.max(holder.timeoutMs, MIN_GRACE_MS))
    grace.unref?.()
  }
  holder.signal.addEventListener('abort', startGrace)
  try {
    return await action()
  } finally {
    holder.signal.removeEventListener('abort', startGrace)
    clearTimeout(grace)
    release()
  }
}
