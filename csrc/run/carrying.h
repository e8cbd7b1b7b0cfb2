/* An attempt that runs its program again carries over the questions of the one before it, and their
 * decisions, to the calls that are the same. That is how an approved plan is kept to. */
#ifndef CM_RUN_CARRYING_H
#define CM_RUN_CARRYING_H

#include "plan/allowlist.h"
#include "state.h"

/* Comes before the ledger's judgement, as the call keeps the callId that was shown. */
cm_allowance cm_carrying_find(cm_run *run, uint32_t id);
/* Comes after it, unless the ledger has answered the call. */
void cm_carrying_take(cm_run *run, uint32_t id, cm_allowance match);
/* When the run has ended. */
void cm_carrying_warn_of_untaken(cm_run *run);

#endif
