/* Fast hashes, which are never stored. They are not keyed: whoever indexes a program's data by one must bound
 * the cost of collisions. */
#ifndef CM_HASH_H
#define CM_HASH_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

uint64_t cm_hash_mix(uint64_t bits);

/* One key from two. Their order counts. */
uint64_t cm_hash_pair(uint64_t first, uint64_t second);

uint64_t cm_hash_text(cm_text text);

/* Equal for texts that differ only in the case of ASCII letters. */
uint64_t cm_hash_folded(cm_text text);

/* For finding a repeat in a list. */
typedef struct cm_hash_slot {
  uint32_t hash;
  uint32_t position; /* in the list, from 1; 0 is an empty slot */
} cm_hash_slot;

/* A large table outgrows the cache, so its slots are fetched this many entries ahead. */
#define CM_PREFETCH_DISTANCE 16

#ifdef __cplusplus
}
#endif

#endif
