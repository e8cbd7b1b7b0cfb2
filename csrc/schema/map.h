/* A hash table from a pointer, a name, or both, to a pointer. Only schemas supply its keys. */
#ifndef CM_SCHEMA_MAP_H
#define CM_SCHEMA_MAP_H

#include "base/arena.h"

/* Zeroed, it is empty. */
typedef struct cm_map {
  struct cm_map_slot *slots;
  size_t size;
  size_t count;
} cm_map;

/* NULL when absent. `name` may be NULL. */
const void *cm_map_get(const cm_map *map, const void *owner, const char *name);
/* Keeps an earlier value for the same key. Borrows `name`; `value` is not NULL. False when out of memory. */
bool cm_map_add(cm_map *map, cm_arena *arena, const void *owner, const char *name, const void *value);
/* Makes room for `count` entries in all. False when out of memory. */
bool cm_map_reserve(cm_map *map, cm_arena *arena, size_t count);

#endif
