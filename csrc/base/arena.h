/* Bump allocation with a cap: a parsed value is freed in one step and cannot outgrow its budget. */
#ifndef CM_ARENA_H
#define CM_ARENA_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_arena {
  const cm_allocator *allocator;
  struct cm_arena_block *blocks;
  char *next;
  char *end;
  size_t taken; /* from the allocator */
  size_t cap;
} cm_arena;

/* Uses `storage` (aligned for any type; may be NULL) first, so that small values allocate nothing. */
void cm_arena_init(cm_arena *arena, const cm_allocator *allocator, size_t cap, void *storage, size_t size);
/* Frees every block. The arena must be initialised again before use. */
void cm_arena_clear(cm_arena *arena);
/* Aligned to 8, not zeroed. NULL when the allocator refuses or the cap is reached. */
void *cm_arena_take(cm_arena *arena, size_t size);
/* Like cm_arena_take, for `count` zeroed elements. */
void *cm_arena_take_zeroed(cm_arena *arena, size_t count, size_t size);
/* Room for one more element in a list of `count`: the same list, a copy with `*capacity` raised, or NULL. */
void *cm_arena_grow(cm_arena *arena, void *list, size_t count, size_t *capacity, size_t size);
/* Gives back all that was taken since `mark`, which is an earlier copy of `*arena`. */
void cm_arena_rewind(cm_arena *arena, const cm_arena *mark);

#ifdef __cplusplus
}
#endif

#endif
