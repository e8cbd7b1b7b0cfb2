const FIRST_MS = 250
const LONGEST_MS = 30_000

/** How long to wait before trying a server again, after that many tries have failed in a row. */
export function backoffMs(failures: number): number {
  return Math.min(FIRST_MS * 2 ** failures, LONGEST_MS)
}
