// Where things are in one exact build of QuickJS. quickjs-emscripten does not expose its rejection tracker or its
// allocator, so we set them in its memory. The build refuses any other binary, and
// ARCHITECTURE.md says how to find these again for a new one.

export const BINARY_SHA256 = '105c3bed22d457e43e3d1c3c1c6959fda62a8fe06f0fc8a985303c3a2be72232'

/** Static data ends here, and the stack begins. */
export const STATIC_END = 90_208
/** Of the word that holds the end of the heap, for `sbrk`. */
export const BREAK_ADDRESS = 86_864

/** The binary refuses a memory outside this range. */
export const MIN_MEMORY_BYTES = 16 * 1024 * 1024
export const MAX_MEMORY_BYTES = 2048 * 1024 * 1024

/** Offsets in a JSRuntime. */
export const RUNTIME = { allocate: 0, release: 4, resize: 8, blockSize: 12, rejectionTracker: 160 } as const

/** Minified exports. */
export const SET_STACK_POINTER = 'Ma'
export const GET_STACK_POINTER = 'Oa'
/** The name under which the build exports the function table. */
export const TABLE_EXPORT = 'table'
