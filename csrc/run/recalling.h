/* After each approval of a plan the program starts again, but what has really happened does not happen twice.
 *
 * The reads that led to writes which the run has made get their recorded replies. A live list of open items
 * would lack the item that is half done, and the rest of its writes would never come. Nor is a long wait that
 * is over waited again. All else is live. A call or a timer is recalled by its place in the program's order.
 */
#ifndef CM_RUN_RECALLING_H
#define CM_RUN_RECALLING_H

#include "state.h"

/* Once `past.restarted` is set. `began_at_ms` is when the run's first attempt began. */
void cm_recalling_begin(cm_run *run, uint64_t began_at_ms);
/* For each new call. Gives the earlier call whose reply it is to get, or NULL. */
const cm_call *cm_recalled_call(const cm_run *run, uint32_t id);
/* For a `waitFor`: when the same wait began, if it has timed out since. Otherwise 0. */
uint64_t cm_recalled_wait_start_ms(const cm_run *run, uint32_t id);
/* Whether the timer is a sleep of the run's timeout or more, which has been slept. */
bool cm_recalls_sleep(const cm_run *run, uint32_t timer_id);

#endif
