/** What the instructions may truthfully say about a transport. */
export interface TransportTraits {
  engine: 'v8' | 'quickjs' | 'node'
  memoryLimitMb?: number
  /** It may carry a run on in another engine, so runs keep their whole record. */
  movesRuns?: boolean
}
