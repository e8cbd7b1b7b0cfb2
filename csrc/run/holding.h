/* With CM_HOLDS_WRITES, the first write that no approved plan has is held: it becomes a pending question, and
 * the program gets a stand-in for its reply. From then on the attempt is a preview. It holds every write, and
 * ends in a pause whose pending calls are the plan. */
#ifndef CM_RUN_HOLDING_H
#define CM_RUN_HOLDING_H

#include "state.h"

static inline bool cm_is_preview(const cm_run *run) { return run->preview.first_held != 0; }
static inline bool cm_needs_plan(const cm_run *run, const cm_call *call) {
  return call->write && cm_run_has(run, CM_HOLDS_WRITES);
}

/* In place of cm_approvals_clearance, for a write. */
cm_clearance cm_holding_clearance(cm_run *run, uint32_t id, cm_need need, cm_text shown);
/* In a preview, for each new call. True if it has been answered here, so that no stand-in reaches the ledger
 * or the host. */
bool cm_holding_takes_call(cm_run *run, uint32_t id);
/* The program holds `text`, which a stand-in has become. */
void cm_holding_note_spelling(cm_run *run, cm_text text);
/* In a preview, time passes at once when the program only sleeps. */
void cm_holding_advance(cm_run *run);
/* In a preview, the program has ended, with `error` unless that is empty. False if that is to be the run's
 * end. */
bool cm_holding_takes_ending(cm_run *run, cm_text error);
void cm_holding_clear(cm_run *run);

#endif
