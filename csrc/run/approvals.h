/* A call that needs approval starts only on a decision about the very arguments that it will get, or on one
 * with `remaining` about its tool. Every question and decision goes into the record.
 *
 * A call without a decision is put to the host once. If the host postpones it, it is pending, and stays so
 * through every resume that does not decide it. */
#ifndef CM_RUN_APPROVALS_H
#define CM_RUN_APPROVALS_H

#include "state.h"

cm_clearance cm_approvals_clearance(cm_run *run, uint32_t id, cm_need need, cm_text shown);
/* Decides the open question, if any, about a call of `record`. */
void cm_approvals_decide(cm_run *run, cm_record *record, uint32_t id, cm_text decision);
void cm_approvals_postpone(cm_run *run, uint32_t id);
bool cm_approvals_is_as_shown(const cm_run *run, const cm_call *call, cm_text shown);
/* Gives the call a new question, and unless `decision` is NULL the same answer as that. */
void cm_approvals_ask_again(cm_run *run, uint32_t id, cm_need need, cm_text shown,
                            const cm_decision *decision);
/* For a restart: the decisions that stand for a tool. None outlasts a plan. */
void cm_approvals_carry_standing(cm_run *run);

#endif
