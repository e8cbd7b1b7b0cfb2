/* A record never outgrows its limit. It is whole, with every value, while it may have to be replayed and
 * fits. Otherwise it keeps what the ledger needs of writes, and what warnings show of errors. */
#ifndef CM_RUN_KEEPING_H
#define CM_RUN_KEEPING_H

#include "state.h"

/* Books an entry. False, with the run ended, when it must be recorded and does not fit. */
bool cm_keep_afford(cm_run *run, size_t bytes);
/* Of a call whose arguments the host has, or will never need. */
void cm_keep_arguments(cm_run *run, cm_call *call);
/* Of a call that has been answered. */
void cm_keep_reply(cm_run *run, cm_call *call, cm_text reply);
/* Keeps no more of `json` than is ever shown. False when out of memory. */
bool cm_keep_brief(const cm_run *run, cm_text json, cm_owned *kept);
/* Stops keeping the whole record. False, with the run ended, when the store needs it. */
bool cm_keep_give_up(cm_run *run, cm_limit why);
/* Of a run without a store that is ending: drops what the ledger has no room for. */
void cm_keep_for_ledger(cm_run *run);
/* Ends the run unless its record is whole. */
bool cm_keep_require_whole(cm_run *run);

#endif
