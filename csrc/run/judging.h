/* No write gets to the host until the ledger has let it. Calls pass through here in the program's order, so a
 * read waits behind a write that cannot be judged yet.
 *
 * The ledger is opened when the first write comes: only then does the host look for unfinished runs. */
#ifndef CM_RUN_JUDGING_H
#define CM_RUN_JUDGING_H

#include "state.h"

void cm_judging_begin(cm_run *run);
void cm_judging_permit(cm_run *run, bool repeats, cm_text name);
void cm_judging_open(cm_run *run);
void cm_judging_identify(cm_run *run, uint32_t id, cm_text identity);
/* Takes each call that can now be judged into line, or answers it, or stops the run. */
void cm_judging_advance(cm_run *run);
void cm_judging_clear(cm_run *run);

#endif
