/* Sums over a run's calls, by tool. */
#ifndef CM_RUN_TALLY_H
#define CM_RUN_TALLY_H

#include "state.h"

#define CM_MAX_TALLIES 50

typedef struct cm_tallies {
  struct {
    const cm_call *first;
    uint64_t amount;
  } of[CM_MAX_TALLIES];
  size_t count;
  bool overflowed;
} cm_tallies;

/* Adds up `weigh` for each tool, or each tool and status. A call that weighs nothing is left out. */
void cm_tally(const cm_run *run, bool by_status, uint64_t (*weigh)(const cm_run *, const cm_call *),
              cm_tallies *tallies);
uint64_t cm_call_duration_ns(const cm_run *run, const cm_call *call);

#endif
