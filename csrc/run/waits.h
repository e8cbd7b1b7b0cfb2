/* A program's `waitFor(name, { timeoutMs })`. The host never gets such a call: it is answered here, with a
 * signal of the journal or with a TimeoutError. Each signal answers one call. */
#ifndef CM_RUN_WAITS_H
#define CM_RUN_WAITS_H

#include "state.h"

bool cm_is_wait(const cm_run *run, const cm_call *call);
/* In place of handing it to the host. */
void cm_waits_open(cm_run *run, uint32_t id);
/* After a load: the calls that the record has answered have taken their signals. */
void cm_waits_restore(cm_run *run);
/* Adds the events of signals, expired waits and timers in the order of their times, however late it is. */
void cm_waits_fire(cm_run *run);
/* When the next timer fires or the next wait expires, or CM_NEVER. */
uint64_t cm_waits_next_ns(const cm_run *run);

#endif
