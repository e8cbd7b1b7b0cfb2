// Records that are kept only so that a run can change helpers share one budget, or a thousand runs that each read a
// lot would fill the host.
import { MIB } from '../base/limits.js'

const MAX_BYTES = 512 * MIB

let totalBytes = 0

export class RecordShare {
  private bytes = 0

  /** False when all runs together hold too much. */
  add(bytes: number): boolean {
    this.bytes += bytes
    totalBytes += bytes
    // A small record is worth more than it costs.
    return totalBytes <= MAX_BYTES || this.bytes < MIB / 4
  }

  release(): void {
    totalBytes -= this.bytes
    this.bytes = 0
  }
}
