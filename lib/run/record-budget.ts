// The whole records of all live runs share one budget, or a thousand runs that each read a lot would fill the host.
import { MIB } from '../base/limits.js'

/** Past it, a run that only wanted to be able to change helpers gives that up. */
const SPARE_BYTES = 512 * MIB
/** Past it, a run with a store can no longer write. */
const MAX_BYTES = 1024 * MIB
/** Such a record is worth more than it costs. */
const SMALL_BYTES = MIB / 4

let totalBytes = 0

export class RecordShare {
  private bytes = 0

  constructor(private readonly isDurable: boolean) {}

  /** False when all runs together hold too much. */
  add(bytes: number): boolean {
    this.bytes += bytes
    totalBytes += bytes
    return totalBytes <= (this.isDurable ? MAX_BYTES : SPARE_BYTES) || this.bytes < SMALL_BYTES
  }

  release(): void {
    totalBytes -= this.bytes
    this.bytes = 0
  }
}
