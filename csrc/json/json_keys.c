/* Finds a duplicate among one object's keys. The pre-pass cannot be interrupted, so no choice of keys may
 * make this quadratic. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "json_text.h"

/* Up to here, comparing every pair is faster than hashing. */
#define MAX_PAIRWISE_KEYS 12
/* Tables for ordinary objects need no allocation. */
#define LOCAL_SLOTS 256
/* A half-empty table averages under one extra probe for each key. Many more means keys made to collide. */
#define MAX_PROBES_PER_KEY 8

static const cm_text no_key = {NULL, 0};

static cm_text find_pairwise(const cm_text *keys, size_t count) {
  for (size_t later = 1; later < count; later++) {
    for (size_t earlier = 0; earlier < later; earlier++) {
      if (keys[earlier].length == keys[later].length && cm_text_equal(keys[earlier], keys[later])) {
        return keys[later];
      }
    }
  }
  return no_key;
}

static int compare_keys(const void *left, const void *right) {
  const cm_text *a = left;
  const cm_text *b = right;
  if (a->length != b->length) return a->length < b->length ? -1 : 1;
  return memcmp(a->data, b->data, a->length);
}

static cm_text find_by_sorting(cm_text *keys, size_t count) {
  qsort(keys, count, sizeof *keys, compare_keys);
  for (size_t index = 1; index < count; index++) {
    if (cm_text_equal(keys[index - 1], keys[index])) return keys[index];
  }
  return no_key;
}

static cm_text find_by_hashing(cm_text *keys, size_t count, cm_hash_slot *slots, size_t mask) {
  /* Counted in key bytes as well, so that a few long keys cannot be compared again and again. */
  size_t probes_left = count * MAX_PROBES_PER_KEY;
  for (size_t index = 0; index < count; index++) {
    if (mask >= LOCAL_SLOTS && index + CM_PREFETCH_DISTANCE < count) {
      __builtin_prefetch(&slots[cm_hash_text(keys[index + CM_PREFETCH_DISTANCE]) & mask]);
    }
    const uint32_t hash = (uint32_t)cm_hash_text(keys[index]);
    size_t at = hash & mask;
    for (; slots[at].position != 0; at = (at + 1) & mask) {
      const bool same_hash = slots[at].hash == hash;
      if (same_hash && cm_text_equal(keys[slots[at].position - 1], keys[index])) return keys[index];
      const size_t cost = same_hash ? 1 + keys[index].length : 1;
      if (cost > probes_left) return find_by_sorting(keys, count);
      probes_left -= cost;
    }
    slots[at] = (cm_hash_slot){hash, (uint32_t)index + 1};
  }
  return no_key;
}

cm_status cm_json_find_duplicate(cm_text *keys, size_t count, cm_arena *arena, cm_text *duplicate) {
  if (count <= MAX_PAIRWISE_KEYS) {
    *duplicate = find_pairwise(keys, count);
    return CM_OK;
  }
  size_t size = 1;
  while (size < count * 2) size *= 2;
  if (size <= LOCAL_SLOTS) {
    cm_hash_slot local[LOCAL_SLOTS];
    memset(local, 0, size * sizeof(cm_hash_slot));
    *duplicate = find_by_hashing(keys, count, local, size - 1);
    return CM_OK;
  }
  const cm_arena mark = *arena;
  cm_hash_slot *slots = cm_arena_take_zeroed(arena, size, sizeof(cm_hash_slot));
  if (slots == NULL) return CM_NOMEM;
  *duplicate = find_by_hashing(keys, count, slots, size - 1);
  cm_arena_rewind(arena, &mark);
  return CM_OK;
}
