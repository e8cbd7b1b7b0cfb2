#include "arena.h"

#include <string.h>

#define ALIGNMENT 8
/* Blocks double between these sizes: few allocations, and at most one block's worth unused. */
#define MIN_BLOCK_BYTES ((size_t)1 << 10)
#define MAX_BLOCK_BYTES ((size_t)1 << 20)
#define MIN_LIST_CAPACITY 8

typedef struct cm_arena_block {
  struct cm_arena_block *older;
  _Alignas(ALIGNMENT) char bytes[];
} cm_arena_block;

void cm_arena_init(cm_arena *arena, const cm_allocator *allocator, size_t cap, void *storage, size_t size) {
  char *start = storage;
  *arena = (cm_arena){.allocator = allocator, .next = start, .end = start ? start + size : NULL, .cap = cap};
}

void cm_arena_rewind(cm_arena *arena, const cm_arena *mark) {
  while (arena->blocks != mark->blocks) {
    cm_arena_block *block = arena->blocks;
    arena->blocks = block->older;
    cm_release(arena->allocator, block);
  }
  arena->next = mark->next;
  arena->end = mark->end;
  arena->taken = mark->taken;
}

void cm_arena_clear(cm_arena *arena) {
  const cm_arena empty = {0};
  cm_arena_rewind(arena, &empty);
}

static void *take_from_new_block(cm_arena *arena, size_t size) {
  const size_t needed = sizeof(cm_arena_block) + size;
  const size_t allowed = arena->cap > arena->taken ? arena->cap - arena->taken : 0;
  if (needed > allowed) return NULL;

  size_t bytes = arena->taken < MIN_BLOCK_BYTES ? MIN_BLOCK_BYTES : arena->taken;
  if (bytes > MAX_BLOCK_BYTES) bytes = MAX_BLOCK_BYTES;
  if (bytes > allowed) bytes = allowed;
  /* A large request gets a block to itself, and the current block stays in use. */
  const bool dedicated = needed > bytes / 2;
  if (dedicated) bytes = needed;

  cm_arena_block *block = cm_allocate(arena->allocator, bytes);
  if (block == NULL) return NULL;
  block->older = arena->blocks;
  arena->blocks = block;
  arena->taken += bytes;
  if (!dedicated) {
    arena->next = block->bytes + size;
    arena->end = (char *)block + bytes;
  }
  return block->bytes;
}

void *cm_arena_take(cm_arena *arena, size_t size) {
  if (size > SIZE_MAX / 2) return NULL;
  size = size > 0 ? (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1) : ALIGNMENT;
  if (arena->next == NULL || size > (size_t)(arena->end - arena->next)) {
    return take_from_new_block(arena, size);
  }
  void *taken = arena->next;
  arena->next += size;
  return taken;
}

void *cm_arena_take_zeroed(cm_arena *arena, size_t count, size_t size) {
  if (size > 0 && count > SIZE_MAX / size) return NULL;
  void *taken = cm_arena_take(arena, count * size);
  if (taken != NULL) memset(taken, 0, count * size);
  return taken;
}

void *cm_arena_grow(cm_arena *arena, void *list, size_t count, size_t *capacity, size_t size) {
  if (count < *capacity) return list;
  if (count > SIZE_MAX / 2 / size) return NULL;
  const size_t larger = count < MIN_LIST_CAPACITY ? MIN_LIST_CAPACITY : count * 2;
  void *copy = cm_arena_take(arena, larger * size);
  if (copy == NULL) return NULL;
  if (count > 0) memcpy(copy, list, count * size);
  *capacity = larger;
  return copy;
}
