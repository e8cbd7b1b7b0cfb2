/* The order of events is fixed here and nowhere else: each goes into the record as it happens, and every
 * engine gets them in that order. An event for a dormant run wakes it. */
#ifndef CM_RUN_EVENTS_H
#define CM_RUN_EVENTS_H

#include "state.h"

void cm_events_add_start(cm_run *run, cm_text start);
void cm_events_add_reply(cm_run *run, uint32_t id, cm_text reply);
void cm_events_add_timer(cm_run *run, uint32_t id);
void cm_events_add_readings(cm_run *run, uint32_t turn, cm_text readings);
/* Gives the engine an event that is in the record. */
void cm_events_send(cm_run *run, uint32_t turn, cm_text text);
/* The guest has got as far as `turn`, or with `over`, to its end. False if there is no such turn. */
bool cm_events_reach(cm_run *run, uint32_t turn, bool over);
/* Asks the guest to say when it has dealt with the events so far. */
void cm_events_sync(cm_run *run);
/* Tells the host when the guest has too much to read, and when it no longer has. */
void cm_events_check_backlog(cm_run *run);

#endif
