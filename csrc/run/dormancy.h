/* A run that waits long gives up its engine, and costs only its record until its next event. Replaying must
 * stay a small share of its time, so the more it has computed, and the more often it has gone dormant, the
 * longer a wait must have lasted. */
#ifndef CM_RUN_DORMANCY_H
#define CM_RUN_DORMANCY_H

#include "state.h"

/* When it is to give up its engine, if nothing happens before. CM_NEVER if it may not. */
uint64_t cm_dormancy_due_ns(const cm_run *run);
/* Gives up the engine if that time has come, after asking whether the guest is idle. */
void cm_dormancy_check(cm_run *run);

#endif
