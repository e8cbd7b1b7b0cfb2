/* A run with the setting `job_ms` may outlast its caller. It starts out attended, under the timeout, like any
 * run. If it is still waiting then, or goes to sleep past it, it becomes unattended: the caller is told that
 * it is running, and its deadline is `job_ms`.
 *
 * An unattended job that only sleeps is parked. That is an interruption with a time at which to resume it, so
 * nothing of it stays in the host. Unlike a pause, it does not stop the run's clock. */
#ifndef CM_RUN_JOB_H
#define CM_RUN_JOB_H

#include "state.h"

/* Nobody waits for the run, from its start or from now on. */
void cm_job_unattend(cm_run *run);
/* When the clock is up: lets the job go on, or ends it at its own deadline. Else it times out as any run
 * does. */
void cm_job_check_deadline(cm_run *run);
/* When nothing more can be done: parks it, if it sleeps long enough. */
void cm_job_check_sleep(cm_run *run);
/* `messages` are all that the journal has now. */
void cm_job_take_messages(cm_run *run, const cm_messages *messages);
bool cm_job_is_ended_by(const cm_run *run, const cm_message *message);
/* The ending that has just been decided is no fault of the program. A job that the store has goes on
 * elsewhere. */
void cm_job_survive(cm_run *run);
/* At an interruption: a job that has begun is stored, if it was not. */
void cm_job_keep(cm_run *run);
/* Whether it is running, or has left this host to be resumed by a wake-up. */
bool cm_job_goes_on(const cm_run *run);

#endif
