/** What the instructions may truthfully say about a transport. */
export interface TransportTraits {
  engine: 'v8' | 'quickjs' | 'node'
  memoryLimitMb?: number
  /** It may carry a run on in another engine, so runs keep their whole record. */
  movesRuns?: boolean
  /** With `movesRuns`: how long a run must have waited before it gives up its engine unasked. */
  dormantAfterMs?: number
  /** Its engines can be given the time zone and locale that a run began in. */
  takesRegion?: boolean
}
