/* A call that needs approval starts only on a decision about the very arguments that it will get, or on one
 * with `remaining` about its tool. Every question and decision goes into the record.
 *
 * A call without a decision is put to the host once. If the host postpones it, it is pending, and stays so
 * through every resume that does not decide it. */
#ifndef CM_RUN_APPROVALS_H
#define CM_RUN_APPROVALS_H

#include "state.h"

cm_clearance cm_approvals_clear(cm_run *run, uint32_t id, cm_need need, cm_text shown);
/* Decides the open question, if any, about a call of `record`. */
void cm_approvals_decide(cm_run *run, cm_record *record, uint32_t id, cm_text decision);
void cm_approvals_postpone(cm_run *run, uint32_t id);
/* For a restart: the decisions that stand for a tool, and then, call by call, those about one. */
void cm_approvals_carry_standing(cm_run *run);
void cm_approvals_carry(cm_run *run, uint32_t id);

#endif
