/* A call's way from the program to its tool. It starts only if it is on the allowlist and within the budgets,
 * the ledger has let it, the store has its intent, and the program is not about to fail. */
#ifndef CM_RUN_CALLS_H
#define CM_RUN_CALLS_H

#include "state.h"

/* The tool that a GATE_CALL names, or NULL. False, with the run ended, for a frame that no gate sends. */
bool cm_calls_read_frame(cm_run *run, const cm_frame *frame, const cm_tool **tool);
/* Adds the call of a GATE_CALL to the record. Returns its id, or 0 when the run has ended. */
uint32_t cm_calls_admit(cm_run *run, const cm_frame *frame, const cm_tool *tool);
/* Gives a call what the gate has said of its arguments. */
void cm_calls_take_complaint(cm_run *run, cm_call *call);
/* Answers a RECORDED call, or sends it on its way. */
void cm_calls_dispatch(cm_run *run, uint32_t id);
/* Hands over, or lets start, the calls that now may. */
void cm_calls_advance(cm_run *run);
/* Sends CALL or SKIPPED. */
void cm_calls_tell(cm_run *run, cm_notice_kind kind, uint32_t id);
cm_start cm_calls_start(cm_run *run, uint32_t id);
/* Whether some wait only for the guest to finish a turn. */
bool cm_calls_await_guest(const cm_run *run);
/* Whether the run has gone as far as it can without a decision. */
bool cm_calls_are_all_pending(const cm_run *run);

#endif
