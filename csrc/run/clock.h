/* The run's clock. The timeout counts the time that is the program's to answer for: not the host's queue, nor
 * a wait for a person, nor the time for which the host was blocked while a timer was due. */
#ifndef CM_RUN_CLOCK_H
#define CM_RUN_CLOCK_H

#include "state.h"

void cm_clock_start(cm_run *run);
/* Reads the time, and books what has passed. */
void cm_clock_advance(cm_run *run);
/* For a run that has had this much time before. */
void cm_clock_skip(cm_run *run, uint64_t span_ns);
/* Gives it its whole timeout again, or to a job without a caller what is left of its time. */
void cm_clock_restart(cm_run *run);
/* Gives back the time that it has spent in the host's queue. */
void cm_clock_leave_queue(cm_run *run);
uint64_t cm_clock_epoch_ms(const cm_run *run);
/* A time since the epoch, on the run's clock. 0 if it was before the run began. */
uint64_t cm_clock_ns_at(const cm_run *run, uint64_t epoch_ms);
/* For each new call. The time for which a timer was held up lets a program finish, but starts no tool. */
void cm_clock_forfeit_lag(cm_run *run);
bool cm_clock_is_up(const cm_run *run);
bool cm_clock_waits_only_for_people(const cm_run *run);
void cm_clock_set_wait(cm_run *run, uint32_t id, cm_wait wait);
/* Stops or starts the timeout, and tells the host to tick by then, or at `due_ns` if that is sooner. */
void cm_clock_arm(cm_run *run, uint64_t due_ns);
/* Ends the run, saying where the time went. */
void cm_clock_time_out(cm_run *run);

#endif
