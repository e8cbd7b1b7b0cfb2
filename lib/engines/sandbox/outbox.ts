/** Large enough for few round trips to a remote sandbox, small enough for any request limit. */
const MAX_BATCH_LENGTH = 1 << 20

/** Sends text in order, one write at a time: a remote sandbox's writes are requests, which can overtake. */
export class Outbox {
  /** The length of what has not been handed over yet. */
  backlog = 0
  private batches: string[] = []
  private write: ((text: string) => Promise<void>) | undefined
  private draining = false

  constructor(private readonly onError: (error: unknown) => void) {}

  readonly add = (piece: string): void => {
    const last = this.batches.at(-1)
    if (last !== undefined && last.length < MAX_BATCH_LENGTH)
      this.batches[this.batches.length - 1] = last + piece
    else this.batches.push(piece)
    this.backlog += piece.length
    void this.drain()
  }

  /** Until then, text only collects. */
  open(write: (text: string) => Promise<void>): void {
    this.write = write
    void this.drain()
  }

  discard(): void {
    this.batches = []
    this.backlog = 0
  }

  private async drain(): Promise<void> {
    if (this.draining || !this.write) return
    this.draining = true
    try {
      for (let batch = this.batches.shift(); batch !== undefined; batch = this.batches.shift()) {
        this.backlog -= batch.length
        await this.write(batch)
      }
      this.draining = false
    } catch (error) {
      // It stays `draining`: after a lost write, later ones would make no sense.
      this.onError(error)
    }
  }
}
