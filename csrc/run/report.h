/* Views of a run's calls: each for the trace, and counts for the model. */
#ifndef CM_RUN_REPORT_H
#define CM_RUN_REPORT_H

#include "state.h"

void cm_add_trace(cm_buffer *out, const cm_run *run);
/* Adds `,"calls":[…]`. */
void cm_add_call_counts(cm_buffer *out, const cm_run *run, bool only_answered);
/* Adds `,"replayed":[…]` for a retry, or a run that has skipped writes. */
void cm_add_skipped_counts(cm_buffer *out, const cm_run *run);
/* A write whose reply says that it was refused counts too. */
bool cm_has_failed_calls(const cm_run *run);
void cm_warn_of_caught_failures(cm_run *run);
void cm_warn_of_uncounted_calls(cm_run *run);

#endif
