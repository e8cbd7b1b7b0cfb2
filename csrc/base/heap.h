/* A priority queue of ids: the least rank first, and among equals the least id. */
#ifndef CM_HEAP_H
#define CM_HEAP_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_ranked {
  uint64_t rank;
  uint32_t id;
} cm_ranked;

/* Zeroed, it is empty. The first item is the least. */
typedef struct cm_heap {
  cm_ranked *items;
  uint32_t count;
  uint32_t capacity;
} cm_heap;

/* False when out of memory. */
bool cm_heap_push(cm_heap *heap, const cm_allocator *allocator, cm_ranked item);
/* The heap must not be empty. */
cm_ranked cm_heap_pop(cm_heap *heap);

#ifdef __cplusplus
}
#endif

#endif
