/* What one place in a program takes for granted in the reply of a call. Only the first use of the reply is
 * read, as a later one may depend on what the first has found. */
#ifndef CM_LEDGER_USES_H
#define CM_LEDGER_USES_H

#include "functions.h"

/* For the hashes, see cm_source_hash. */
typedef struct cm_demand {
  uint32_t member; /* that the reply must have, or 0 */
  uint32_t word;   /* for success, that the member is compared with, or 0 */
  bool wants_reply;
  bool takes_null;  /* for a sign that there is nothing, as `?.` does */
  bool is_doubtful; /* the member may be one that only a few replies have, as in `if (reply.isFull) break` */
} cm_demand;

/* As `ok` and `paid` are. */
bool cm_is_flag_of_success(cm_text member);

/* `lead` is the text before the call's `await`, and `after` that after the call. */
cm_demand cm_demand_between(const cm_functions *functions, cm_text lead, cm_text after);
/* Of replies that are collected, and then sifted for a second pass, as by `filter((reply) => !reply.ok)`. */
cm_demand cm_demand_of_filter(cm_text after);
/* `reply` is JSON, or empty for undefined. */
bool cm_demand_is_met(cm_demand demand, cm_text reply);

#endif
