/* What a program takes for granted in a tool's reply. Where no schema shows that, a model guesses, and its
 * program then takes a write that was made for one that failed.
 *
 * Only the first use of a reply is read, as a later one may depend on what the first has found. */
#ifndef CM_LEDGER_DEMANDS_H
#define CM_LEDGER_DEMANDS_H

#include "functions.h"

#define CM_MAX_DEMANDS 32

/* Of one place that calls a tool. For the hashes, see cm_source_hash. */
typedef struct cm_demand {
  uint32_t tool;
  uint32_t member; /* that the reply must have, or 0 */
  bool wants_reply;
} cm_demand;

typedef struct cm_demands {
  size_t count;
  size_t calls_read;
  bool are_incomplete;
  cm_demand of[CM_MAX_DEMANDS];
} cm_demands;

void cm_demands_learn(cm_demands *demands, const cm_functions *functions, cm_text source);
/* No place that calls `tool` finds what it wants in `reply`, which is JSON, or empty for undefined. */
bool cm_demands_are_missed(const cm_demands *demands, cm_text tool, cm_text reply);

#endif
