/** What the instructions may truthfully say about a transport. */
export interface TransportTraits {
  engine: 'v8' | 'quickjs' | 'node'
  memoryLimitMb?: number
}
