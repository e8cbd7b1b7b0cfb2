#include "table.h"

#include <string.h>

#define MIN_SLOTS 16

typedef struct cm_table_slot {
  uint64_t key;
  void *record; /* NULL in an empty slot */
} cm_table_slot;

void cm_pool_init(cm_pool *pool, const cm_allocator *allocator) {
  pool->failed = false;
  cm_arena_init(&pool->arena, allocator, SIZE_MAX, NULL, 0);
}

void *cm_pool_take(cm_pool *pool, size_t count, size_t size) {
  void *taken = cm_arena_take_zeroed(&pool->arena, count, size);
  pool->failed |= taken == NULL;
  return taken;
}

cm_text cm_pool_copy(cm_pool *pool, cm_text text) {
  char *copy = text.length > 0 ? cm_pool_take(pool, text.length, 1) : NULL;
  if (copy == NULL) return cm_text_of("");
  memcpy(copy, text.data, text.length);
  return (cm_text){copy, text.length};
}

/* A program chooses the keys. It cannot make them crowd, since it does not know where the slots are. */
static cm_table_slot *find_slot(const cm_table *table, uint64_t key) {
  for (size_t at = (size_t)cm_hash_mix(key ^ (uintptr_t)table->slots);; at++) {
    cm_table_slot *slot = &table->slots[at & (table->size - 1)];
    if (slot->record == NULL || slot->key == key) return slot;
  }
}

static bool grow(cm_table *table) {
  cm_table larger = *table;
  larger.size = table->size > 0 ? table->size * 2 : MIN_SLOTS;
  larger.slots = cm_allocate(table->pool->arena.allocator, larger.size * sizeof(cm_table_slot));
  if (larger.slots == NULL) return false;
  memset(larger.slots, 0, larger.size * sizeof(cm_table_slot));
  for (size_t at = 0; at < table->size; at++) {
    if (table->slots[at].record != NULL) *find_slot(&larger, table->slots[at].key) = table->slots[at];
  }
  cm_table_clear(table);
  *table = larger;
  return true;
}

void cm_table_clear(cm_table *table) {
  cm_release(table->pool->arena.allocator, table->slots);
  *table = (cm_table){.pool = table->pool};
}

void *cm_table_get(const cm_table *table, uint64_t key) {
  return table->count > 0 ? find_slot(table, key)->record : NULL;
}

bool cm_table_put(cm_table *table, uint64_t key, void *record) {
  if (table->count * 2 >= table->size && !grow(table)) {
    table->pool->failed = true;
    return false;
  }
  cm_table_slot *slot = find_slot(table, key);
  table->count += slot->record == NULL;
  *slot = (cm_table_slot){key, record};
  return true;
}

void *cm_table_ensure(cm_table *table, uint64_t key, size_t size) {
  void *record = cm_table_get(table, key);
  if (record != NULL) return record;
  record = cm_pool_take(table->pool, 1, size);
  return record != NULL && cm_table_put(table, key, record) ? record : NULL;
}
