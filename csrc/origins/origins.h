/* Which of a run's replies held a string, and whether untrusted ones alone account for it.
 *
 * It keeps hashes of each reply's pieces (pieces.h), not the reply. So its time is linear in the replies and
 * in the arguments. Its memory is bounded, and what does not fit counts against a string, never for it. */
#ifndef CM_ORIGINS_H
#define CM_ORIGINS_H

#include "base/buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_origins cm_origins;

typedef enum cm_trust {
  CM_TRUSTED,
  /* A trusted tool's answer to untrusted text, which it may only repeat. That vouches for nothing. */
  CM_ECHO,
  CM_UNTRUSTED
} cm_trust;

/* All of `program` counts as literal. `seed` must be unknown to those who write replies. NULL when out of
 * memory. */
cm_origins *cm_origins_new(const cm_allocator *allocator, size_t max_bytes, uint64_t seed, cm_text program);
void cm_origins_free(cm_origins *origins);

/* `tool` must outlive `origins`. False when out of memory, after which it is of no further use. */
bool cm_origins_add(cm_origins *origins, cm_text tool, cm_trust trust, cm_text json);

/* Whether a reply looks like a record that a tool has found, and so is more than an echo of the query. */
bool cm_is_found_record(cm_text json, const cm_allocator *allocator);

/* Adds a JSON object: for the pointer of each string in `arguments`, the tools whose replies held it. */
void cm_origins_list(const cm_origins *origins, cm_text arguments, cm_buffer *out);

/* Whether a string or a key in `arguments` is, or has a telling part that is, from an untrusted reply and
 * from no other reply or literal. If so it adds "/to has text from readInbox". */
bool cm_origins_find_untrusted(const cm_origins *origins, cm_text arguments, cm_buffer *out);

#ifdef __cplusplus
}
#endif

#endif
