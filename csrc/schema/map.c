#include "map.h"

#include <string.h>

#include "base/hash.h"

#define MIN_SLOTS 16

typedef struct cm_map_slot {
  const void *owner;
  const char *name;
  const void *value; /* NULL in an empty slot */
} cm_map_slot;

static bool same_name(const char *a, const char *b) {
  return a == b || (a != NULL && b != NULL && strcmp(a, b) == 0);
}

static cm_map_slot *find_slot(const cm_map *map, const void *owner, const char *name) {
  const uint64_t hash = cm_hash_mix((uintptr_t)owner) ^ (name != NULL ? cm_hash_text(cm_text_of(name)) : 0);
  for (size_t at = (size_t)hash;; at++) {
    cm_map_slot *slot = &map->slots[at & (map->size - 1)];
    if (slot->value == NULL || (slot->owner == owner && same_name(slot->name, name))) return slot;
  }
}

const void *cm_map_get(const cm_map *map, const void *owner, const char *name) {
  return map->count > 0 ? find_slot(map, owner, name)->value : NULL;
}

bool cm_map_reserve(cm_map *map, cm_arena *arena, size_t count) {
  if (count * 2 <= map->size) return true;
  cm_map larger = {.size = MIN_SLOTS, .count = map->count};
  while (larger.size < count * 2) larger.size *= 2;
  larger.slots = cm_arena_take_zeroed(arena, larger.size, sizeof(cm_map_slot));
  if (larger.slots == NULL) return false;
  for (size_t at = 0; at < map->size; at++) {
    const cm_map_slot *slot = &map->slots[at];
    if (slot->value != NULL) *find_slot(&larger, slot->owner, slot->name) = *slot;
  }
  *map = larger;
  return true;
}

bool cm_map_add(cm_map *map, cm_arena *arena, const void *owner, const char *name, const void *value) {
  if (!cm_map_reserve(map, arena, map->count + 1)) return false;
  cm_map_slot *slot = find_slot(map, owner, name);
  if (slot->value == NULL) {
    *slot = (cm_map_slot){owner, name, value};
    map->count++;
  }
  return true;
}
