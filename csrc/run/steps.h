/* Takes calls from state to state (record/call.h), and keeps the run's queues and counts true as it does. No
 * more calls are with the host than it has slots, and those of a serial group go in the program's order. */
#ifndef CM_RUN_STEPS_H
#define CM_RUN_STEPS_H

#include "state.h"

/* A step that is not legal ends the run. */
void cm_step(cm_run *run, uint32_t id, cm_call_state to);
/* Takes the call to QUEUED. It joins `calls.queued` when no call of its serial group is before it. */
void cm_step_into_line(cm_run *run, uint32_t id);
bool cm_is_behind_pending(const cm_run *run, const cm_call *call);

void cm_queue_push(cm_run *run, cm_queue *queue, uint32_t id);
uint32_t cm_queue_pop(cm_run *run, cm_queue *queue);

#endif
