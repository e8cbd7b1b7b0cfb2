/* The outcome's `writes`: which writes started and how each ended, within a size that a model can read. */
#ifndef CM_RUN_WRITES_H
#define CM_RUN_WRITES_H

#include "state.h"

typedef struct cm_write_counts {
  uint32_t done;
  uint32_t failed;
  uint32_t unknown;
  uint32_t skipped; /* those of the three that an earlier run has made */
} cm_write_counts;

cm_write_counts cm_count_writes(const cm_run *run);
/* Adds `,"writes":[…]`, if there were any. */
void cm_add_writes(cm_buffer *out, const cm_run *run, bool only_answered);

#endif
