/* A hash table, and the pool that its records live in. A failed allocation is sticky, so code goes on with
 * what it has and checks the pool's `failed` once. */
#ifndef CM_TABLE_H
#define CM_TABLE_H

#include "arena.h"
#include "hash.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_pool {
  cm_arena arena;
  bool failed;
} cm_pool;

void cm_pool_init(cm_pool *pool, const cm_allocator *allocator);
/* Zeroed, or NULL. */
void *cm_pool_take(cm_pool *pool, size_t count, size_t size);
/* Empty when out of memory. */
cm_text cm_pool_copy(cm_pool *pool, cm_text text);

/* From a hash to a record. Zeroed but for `pool`, it is empty. */
typedef struct cm_table {
  cm_pool *pool;
  struct cm_table_slot *slots;
  size_t size;
  size_t count;
} cm_table;

void cm_table_clear(cm_table *table);
/* NULL when absent. */
void *cm_table_get(const cm_table *table, uint64_t key);
/* `record` is not NULL. False when out of memory. */
bool cm_table_put(cm_table *table, uint64_t key, void *record);
/* The key's record, which starts as `size` zero bytes. NULL when out of memory. */
void *cm_table_ensure(cm_table *table, uint64_t key, size_t size);

#ifdef __cplusplus
}
#endif

#endif
