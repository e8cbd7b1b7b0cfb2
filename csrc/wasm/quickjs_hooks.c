/* Callbacks that QuickJS calls through its function table, in a module of their own that shares its memory.
 * They must use no stack and no static data, since all of that memory is QuickJS's. */
#include <stddef.h>
#include <stdint.h>

#include "linkage.h"

/* The start of JSMallocState. */
typedef struct heap_usage {
  size_t blocks;
  size_t bytes;
} heap_usage;

/* QuickJS's default allocator, which under Emscripten counts blocks but not their sizes. */
IMPORT(allocate) void *engine_allocate(heap_usage *usage, size_t size);
IMPORT(release) void engine_release(heap_usage *usage, void *block);
IMPORT(resize) void *engine_resize(heap_usage *usage, void *block, size_t size);
/* Throws, which unwinds QuickJS before the program can catch anything. */
IMPORT(exhausted) void engine_exhausted(void);
IMPORT(rejection) void engine_rejection(uint64_t promise, uint64_t reason, int handled);

/* dlmalloc keeps a chunk's size, and three flags, in the word before the block. That word is part of it. */
EXPORT(blockSize) size_t block_size(const void *block) {
  return block ? (((const size_t *)block)[-1] & ~(size_t)7) - sizeof(size_t) : 0;
}

/* The cycle collector runs when `bytes` has grown. Uncounted, large garbage would fill the memory first. */
EXPORT(allocate) void *counted_allocate(heap_usage *usage, size_t size) {
  void *block = engine_allocate(usage, size);
  if (!block) engine_exhausted();
  usage->bytes += block_size(block);
  return block;
}

EXPORT(release) void counted_release(heap_usage *usage, void *block) {
  usage->bytes -= block_size(block);
  engine_release(usage, block);
}

EXPORT(resize) void *counted_resize(heap_usage *usage, void *block, size_t size) {
  usage->bytes -= block_size(block);
  void *resized = engine_resize(usage, block, size);
  if (!resized && size > 0) engine_exhausted();
  usage->bytes += block_size(resized);
  return resized;
}

/* A JSHostPromiseRejectionTracker. In a 32-bit build a value is one 64-bit word. */
EXPORT(rejectionTracker)
void track_rejection(void *context, uint64_t promise, uint64_t reason, int handled, void *opaque) {
  (void)context;
  (void)opaque;
  engine_rejection(promise, reason, handled);
}
