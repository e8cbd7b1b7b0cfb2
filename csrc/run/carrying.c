#include "carrying.h"

#include "approvals.h"
#include "clock.h"
#include "ending.h"
#include "json/json.h"
#include "logs.h"

#define MAX_NAMED_WRITES 3
#define MAX_NAMED_BYTES 200

static cm_allowance find(cm_run *run, uint32_t id) {
  cm_allowlist *list = run->past.allowlist;
  const cm_call *call = cm_run_call(run, id);
  cm_buffer translated = {.allocator = run->allocator};
  const bool is_translated =
      call->question == 0 && run->judging.is_open &&
      cm_ledger_translate(run->judging.ledger, cm_owned_text(call->arguments), &translated);
  const cm_allowance match =
      cm_allowlist_find(list, id, is_translated ? cm_buffer_text(&translated) : cm_call_sent_arguments(call),
                        cm_clock_epoch_ms(run));
  if (cm_allowlist_has_failed(list)) cm_end_out_of_memory(run);
  cm_end_if_failed(run, &translated);
  return match;
}

/* Made once the decisions are in. After an interruption, the record's calls take their entries again. */
static bool open_allowlist(cm_run *run) {
  cm_past *past = &run->past;
  if (past->restarted == NULL || past->allowlist != NULL) return past->allowlist != NULL;
  past->allowlist =
      cm_allowlist_new(run->allocator, past->restarted, &run->record, cm_owned_text(run->program));
  if (past->allowlist == NULL) return false;
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    if (cm_run_call(run, id)->question == 0) continue;
    const cm_allowance match = find(run, id);
    cm_run_call(run, id)->work.is_as_if_shown = match.shown != NULL && !match.is_exact;
    cm_allowlist_take(past->allowlist);
  }
  return true;
}

/* A pending call keeps its id, since a decision may name it later. */
static bool keep_id(cm_run *run, cm_call *call, const cm_call *earlier) {
  cm_buffer id = {.allocator = run->allocator};
  cm_call_add_id(&id, earlier, cm_run_journal_id(run));
  cm_judgement *judgement = id.failed ? NULL : cm_call_judgement(call, run->allocator);
  if (judgement != NULL)
    judgement->keeps_id = cm_own(run->allocator, cm_buffer_text(&id), &judgement->earlier_id);
  cm_buffer_clear(&id);
  return judgement != NULL && judgement->keeps_id;
}

cm_allowance cm_carrying_find(cm_run *run, uint32_t id) {
  const cm_allowance none = {.shown = NULL};
  if (run->past.restarted == NULL) return none;
  if (!open_allowlist(run)) cm_end_out_of_memory(run);
  cm_call *call = cm_run_call(run, id);
  if (!cm_run_is_running(run) || call->question != 0) return none;
  const cm_allowance match = find(run, id);
  const bool keeps_id = match.shown != NULL && match.is_first && match.shown->effect == CM_EFFECT_NONE;
  if (keeps_id && !keep_id(run, call, match.shown)) cm_end_out_of_memory(run);
  return match;
}

/* In a plan, `remaining` covers only the tool's other writes that were shown with it. */
static const cm_decision *decision_about(const cm_run *run, const cm_call *shown) {
  const cm_record *earlier = run->past.restarted;
  const cm_decision *decision = cm_record_decision(earlier, shown);
  if (decision != NULL || !cm_run_has(run, CM_HOLDS_WRITES)) return decision;
  const cm_decision *standing = cm_record_standing(earlier, shown->tool_id);
  const bool is_waived = cm_record_question(earlier, shown)->need == CM_NEED_APPROVAL;
  return standing != NULL && (is_waived || !standing->approved) ? standing : NULL;
}

void cm_carrying_take(cm_run *run, uint32_t id, cm_allowance match) {
  if (match.shown == NULL || !cm_run_is_running(run)) return;
  cm_allowlist_take(run->past.allowlist);
  if (cm_allowlist_has_failed(run->past.allowlist)) cm_end_out_of_memory(run);
  cm_call *call = cm_run_call(run, id);
  const cm_question *question = cm_record_question(run->past.restarted, match.shown);
  call->was_pending = match.shown->was_pending;
  call->work.is_as_if_shown = !match.is_exact;
  cm_approvals_ask_again(run, id, question->need,
                         match.is_exact ? cm_owned_text(question->shown) : cm_call_sent_arguments(call),
                         decision_about(run, match.shown));
}

void cm_carrying_warn_of_untaken(cm_run *run) {
  if (!open_allowlist(run)) return;
  cm_buffer named = {.allocator = run->allocator};
  uint32_t count = 0;
  uint32_t cursor = 0;
  for (const cm_call *call; (call = cm_allowlist_next_untaken(run->past.allowlist, &cursor)) != NULL;) {
    const cm_decision *decision = decision_about(run, call);
    if (!call->write || decision == NULL || !decision->approved || count++ >= MAX_NAMED_WRITES) continue;
    cm_buffer_add_string(&named, count > 1 ? ", " : "");
    cm_json_add_call(&named, call->tool_id,
                     cm_owned_text(cm_record_question(run->past.restarted, call)->shown), MAX_NAMED_BYTES);
  }
  if (count > 0) {
    cm_buffer warning = {.allocator = run->allocator, .failed = named.failed};
    cm_buffer_add_integer(&warning, count);
    cm_buffer_add_string(&warning, count == 1 ? " approved write was" : " approved writes were");
    cm_buffer_add_string(&warning, " not made, as the program no longer came to that: ");
    cm_buffer_add(&warning, cm_buffer_text(&named));
    cm_buffer_add_string(&warning, count > MAX_NAMED_WRITES ? " and others." : ".");
    cm_logs_warn_with(run, &warning);
  }
  cm_buffer_clear(&named);
}
