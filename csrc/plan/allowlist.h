/* The calls that a person was shown, for the attempt that runs the program again. A call of that attempt
 * finds its entry if it is the same by the ledger's rule, once the entry's references have been filled in
 * from that attempt's own replies. An entry serves one call, or another if that one has failed.
 *
 * `shown` is the record of the earlier attempt, and `live` that of the present one. Once an allocation has
 * failed, nothing is found any more. */
#ifndef CM_PLAN_ALLOWLIST_H
#define CM_PLAN_ALLOWLIST_H

#include "record/record.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_allowlist cm_allowlist;

typedef struct cm_allowance {
  const cm_call *shown; /* NULL when there is no entry */
  bool is_exact;        /* the arguments are the very ones that were shown */
  bool is_first;        /* no call has taken the entry before */
} cm_allowance;

/* Both records must outlive it. NULL when out of memory. */
cm_allowlist *cm_allowlist_new(const cm_allocator *allocator, const cm_record *shown, const cm_record *live,
                               cm_text source);
void cm_allowlist_free(cm_allowlist *list);
bool cm_allowlist_has_failed(const cm_allowlist *list);

/* For each call of `live`, reads too. `arguments` are as its tool would get them. */
cm_allowance cm_allowlist_find(cm_allowlist *list, uint32_t id, cm_text arguments, uint64_t now_ms);
/* Gives the entry that was last found to its call. */
void cm_allowlist_take(cm_allowlist *list);
/* Walks the calls whose entries nothing has taken. `*cursor` starts at 0. NULL at the end. */
const cm_call *cm_allowlist_next_untaken(const cm_allowlist *list, uint32_t *cursor);

#ifdef __cplusplus
}
#endif

#endif
