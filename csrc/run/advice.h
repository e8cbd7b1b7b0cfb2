/* What the outcome of an unfinished run tells the model: where its writes stand, and how to go on. */
#ifndef CM_RUN_ADVICE_H
#define CM_RUN_ADVICE_H

#include "state.h"

/* `run_id` is what `retryOf` is to be. */
void cm_add_advice(cm_buffer *out, const cm_run *run, cm_text run_id);
/* Of writes that the runs which this one retries have made, and it has not. */
void cm_warn_of_unmatched_writes(cm_run *run);
/* Of those that only the caller's word has kept from running. */
void cm_warn_of_waived_writes(cm_run *run);

#endif
