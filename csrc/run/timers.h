/* A program's timers. Their firings are events like replies. One that the program has cleared fires all the
 * same, and the guest ignores that. */
#ifndef CM_RUN_TIMERS_H
#define CM_RUN_TIMERS_H

#include "state.h"

void cm_timers_add(cm_run *run, uint64_t delay_ms);
/* Gives the timers that have been added their due times, as their turn is over. */
void cm_timers_arm(cm_run *run, uint32_t turn);
/* For one that has its due time. */
void cm_timers_schedule(cm_run *run, uint32_t id);
/* Those that are due by `until_ns`. */
void cm_timers_fire(cm_run *run, uint64_t until_ns);
/* CM_NEVER when there is none, or the guest must catch up first. */
uint64_t cm_timers_next_ns(const cm_run *run);

/* A write that was made `at_ms` has been skipped, so the wait that follows it counts from then. */
void cm_timers_note_skip(cm_run *run, uint64_t at_ms);
/* A call goes to its tool. Later waits are about that, as in polling, unless it is a read before the first.
 */
void cm_timers_note_live_call(cm_run *run, const cm_call *call);

#endif
