// The core in the addon, for runs that keep it on this thread.
import type { Addon, NativeRun } from './addon.js'
import type { Core, CoreRun } from './core.js'
import type { Frame, FrameSink } from './frames.js'

class NativeCoreRun implements CoreRun {
  private emitting = false

  constructor(
    private readonly run: NativeRun,
    private readonly emit: FrameSink,
  ) {}

  readonly feed: FrameSink = (type, id, detail, text) => {
    this.run.feed(type, id, detail, text)
    this.flush()
  }

  nextReply(): Frame | undefined {
    const reply = this.run.nextReply()
    this.flush()
    return reply && { type: reply[0], id: reply[1], detail: reply[2], text: reply[3] }
  }

  check(cpuMs: number): number {
    const waitMs = this.run.check(cpuMs)
    this.flush()
    return waitMs
  }

  textCap(type: number): number {
    return this.run.textCap(type)
  }

  free(): void {
    this.run.free()
  }

  private flush(): void {
    if (this.emitting) return
    this.emitting = true
    try {
      for (let frames; (frames = this.run.takeFrames());) {
        for (let at = 0; at < frames.length; at += 4)
          this.emit(...(frames.slice(at, at + 4) as Parameters<FrameSink>))
      }
    } finally {
      this.emitting = false
    }
  }
}

export function nativeCore(addon: Addon): Core {
  return {
    compileCatalog: (description, match) => addon.compileCatalog(description, match),
    openRun: (catalog, settings, emit, match) =>
      new NativeCoreRun(new addon.HostedRun(catalog, settings, match), emit),
  }
}
