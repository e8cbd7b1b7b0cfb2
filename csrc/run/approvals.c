#include "approvals.h"

#include "clock.h"
#include "commits.h"
#include "ending.h"
#include "json/json_slice.h"
#include "keeping.h"
#include "logs.h"
#include "replies.h"
#include "steps.h"

static bool ask(cm_run *run, uint32_t id, cm_need need, cm_text shown) {
  if (cm_run_has(run, CM_HAS_STORE) && !cm_keep_afford(run, shown.length)) return false;
  if (!cm_record_ask(&run->record, run->allocator, id, need, shown)) cm_end_out_of_memory(run);
  return cm_run_is_running(run);
}

/* Gives the call's question the answer of another decision. */
static void decide_like(cm_run *run, const cm_call *call, cm_decision decision) {
  decision.question = call != NULL ? call->question : 0;
  decision.remaining = call == NULL;
  if (!cm_record_decide(&run->record, run->allocator, decision)) cm_end_out_of_memory(run);
}

void cm_approvals_postpone(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  if (!cm_run_has(run, CM_HAS_STORE)) cm_end_in_broken_protocol(run);
  if (!cm_run_is_running(run) || !cm_keep_require_whole(run)) return;
  cm_step(run, id, CM_STATE_PENDING);
  call->was_pending |= call->question != 0 && cm_record_decision(&run->record, call) == NULL;
  run->calls.pending_count += cm_record_is_pending(&run->record, call);
  run->commits.is_wanted = true;
}

static void deny(cm_run *run, uint32_t id, cm_text reason) {
  cm_buffer why = {.allocator = run->allocator};
  cm_buffer_add_string(&why, " needs approval and did not run: the call was denied");
  if (reason.length > 0) cm_buffer_add_string(&why, " (");
  cm_buffer_add(&why, reason);
  cm_buffer_add_string(&why, reason.length > 0 ? "). Do not try it again" : ". Do not try it again");
  cm_replies_explain(run, id, CM_CALL_DENIED, "ApprovalError", cm_buffer_text(&why));
  cm_end_if_failed(run, &why);
}

/* `decision` is NULL for a call that needs none. */
static cm_clearance enforce(cm_run *run, uint32_t id, const cm_decision *decision) {
  const cm_call *call = cm_run_call(run, id);
  if (!cm_run_has(run, CM_HAS_STORE) && call->question != 0)
    cm_disown(run->allocator, &run->record.questions[call->question - 1].shown);
  if (decision != NULL && !decision->approved) {
    deny(run, id, cm_owned_text(decision->reason));
    return CM_CLEARANCE_DENIED;
  }
  if (!cm_is_behind_pending(run, call)) return CM_CLEARANCE_GO;
  cm_approvals_postpone(run, id);
  return CM_CLEARANCE_SETTLED;
}

static void warn_of_other_arguments(cm_run *run, const cm_call *call) {
  cm_buffer warning = {.allocator = run->allocator};
  cm_buffer_add(&warning, call->tool_id);
  cm_buffer_add_string(&warning,
                       " would now get other arguments than were approved, so it waits for a new decision.");
  cm_logs_warn_with(run, &warning);
}

/* A person who has waived the tool's own questions has not seen what a policy would ask about. */
static bool covers(const cm_record *record, const cm_decision *standing, cm_need need) {
  if (need != CM_NEED_POLICY) return need == CM_NEED_APPROVAL;
  return standing->question != 0 && record->questions[standing->question - 1].need >= CM_NEED_POLICY;
}

bool cm_approvals_is_as_shown(const cm_run *run, const cm_call *call, cm_text shown) {
  const cm_question *question = cm_record_question(&run->record, call);
  return question != NULL &&
         (call->work.is_as_if_shown || cm_text_equal(cm_owned_text(question->shown), shown));
}

cm_clearance cm_approvals_clearance(cm_run *run, uint32_t id, cm_need need, cm_text shown) {
  const cm_record *record = &run->record;
  const cm_call *call = cm_run_call(run, id);
  const cm_question *question = cm_record_question(record, call);
  const cm_decision *decision = cm_record_decision(record, call);
  const bool was_decided = decision != NULL;
  const bool is_as_shown = cm_approvals_is_as_shown(run, call, shown);
  if (was_decided && (is_as_shown || !decision->approved)) return enforce(run, id, decision);
  if (question != NULL && question->need > need) need = question->need;
  if (need == CM_NEED_NONE) return enforce(run, id, NULL);
  if (!is_as_shown && !ask(run, id, need, shown)) return CM_CLEARANCE_SETTLED;

  const cm_decision *standing = cm_record_standing(record, call->tool_id);
  if (standing != NULL && (!standing->approved || covers(record, standing, need))) {
    decide_like(run, call, *standing);
    return cm_run_is_running(run) ? enforce(run, id, cm_record_decision(record, call)) : CM_CLEARANCE_SETTLED;
  }
  if (!call->was_pending) return CM_CLEARANCE_ASK;
  if (was_decided) warn_of_other_arguments(run, call);
  cm_approvals_postpone(run, id);
  return CM_CLEARANCE_SETTLED;
}

void cm_approvals_decide(cm_run *run, cm_record *record, uint32_t id, cm_text decision) {
  const cm_call *call = cm_record_find_call(record, id);
  if (call == NULL || call->question == 0 || cm_record_decision(record, call) != NULL) return;
  cm_buffer reason = {.allocator = run->allocator};
  cm_buffer by = {.allocator = run->allocator};
  cm_json_add_unquoted(&reason, cm_json_slice(decision, "reason"));
  cm_json_add_unquoted(&by, cm_json_slice(decision, "by"));
  const cm_decision read = {.question = call->question,
                            .approved = cm_json_slice_is(decision, "approved", "true"),
                            .remaining = cm_json_slice_is(decision, "remaining", "true"),
                            .at_ms = cm_clock_epoch_ms(run),
                            .tool_id = cm_lend(call->tool_id),
                            .reason = cm_lend(cm_buffer_text(&reason)),
                            .by = cm_lend(cm_buffer_text(&by))};
  if (!cm_record_decide(record, run->allocator, read)) cm_end_out_of_memory(run);
  cm_end_if_failed(run, &reason);
  cm_end_if_failed(run, &by);
  /* Who approved what is worth keeping, even of a run that only reads. */
  if (cm_run_has(run, CM_HAS_STORE) && run->keeping.is_whole && !cm_commits_leave_untouched(run))
    cm_commits_want(run, false);
}

void cm_approvals_carry_standing(cm_run *run) {
  const cm_record *earlier = run->past.restarted;
  if (earlier == NULL || cm_run_has(run, CM_HOLDS_WRITES)) return;
  for (uint32_t id = earlier->last_standing; id != 0; id = earlier->decisions[id - 1].next_standing)
    decide_like(run, NULL, earlier->decisions[id - 1]);
}

void cm_approvals_ask_again(cm_run *run, uint32_t id, cm_need need, cm_text shown,
                            const cm_decision *decision) {
  const cm_call *call = cm_run_call(run, id);
  if (ask(run, id, need, shown) && decision != NULL) decide_like(run, call, *decision);
}
