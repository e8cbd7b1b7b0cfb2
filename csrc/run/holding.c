#include "holding.h"

#include "approvals.h"
#include "carrying.h"
#include "ending.h"
#include "json/json_slice.h"
#include "keeping.h"
#include "logs.h"
#include "plan/provenance.h"
#include "plan/references.h"
#include "record/show.h"
#include "replies.h"
#include "steps.h"
#include "timers.h"
#include "tracing.h"
#include "waits.h"

/* So many sleeps and unanswerable calls without a write are a program that waits for one to take effect. */
#define MAX_IDLE_STEPS 1000
#define MAX_CAVEAT_ERROR_BYTES 200
/* Of the run's memory, what telling real text from a stand-in's may take. */
#define PROVENANCE_SHARE 2

static void add_caveat(cm_run *run, const char *start, cm_text subject, const char *end) {
  cm_buffer caveat = {.allocator = run->allocator};
  cm_buffer_add_string(&caveat, CM_CAVEAT);
  cm_buffer_add_string(&caveat, start);
  cm_buffer_add(&caveat, subject);
  cm_buffer_add_string(&caveat, end);
  cm_logs_warn_with(run, &caveat);
}

static void count_idle_step(cm_run *run) {
  if (++run->preview.idle_steps < MAX_IDLE_STEPS) return;
  add_caveat(run, "the program waits for something that a preview cannot bring.", cm_text_of(""), "");
  cm_end_in_pause(run);
}

static void hold(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  if (!cm_run_is_running(run) || !cm_keep_require_whole(run)) return;
  if (!cm_is_preview(run)) run->preview.first_held = id;
  run->preview.idle_steps = 0;
  run->preview.pending_count += cm_record_decision(&run->record, call) == NULL;
  run->commits.is_wanted = call->was_pending = true;
  cm_replies_answer(run, id, CM_CALL_OK, cm_text_of(CM_STAND_IN_REPLY));
}

/* A reference may then have been filled in with a stranger's text, which nobody was shown. */
static bool has_untrusted_write(const cm_run *run) {
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (call->write && call->effect == CM_EFFECT_DONE && cm_tracing_is_untrusted(run, call)) return true;
  }
  return false;
}

cm_clearance cm_holding_clearance(cm_run *run, uint32_t id, cm_need need, cm_text shown) {
  const cm_call *call = cm_run_call(run, id);
  const cm_decision *decision = cm_record_decision(&run->record, call);
  const bool is_steered = need == CM_NEED_OWN_APPROVAL && call->work.is_as_if_shown &&
                          cm_record_question(&run->record, call)->need != need && has_untrusted_write(run);
  const bool was_shown = !is_steered && cm_approvals_is_as_shown(run, call, shown);
  if (decision != NULL && (!decision->approved || (was_shown && !cm_is_preview(run))))
    return cm_approvals_clearance(run, id, need, shown);
  /* Behind a write that only lacks its decision, approvals stand. Behind a new one, the rest is a new plan.
   */
  run->preview.has_departed |= !was_shown;
  if (decision == NULL || run->preview.has_departed)
    cm_approvals_ask_again(run, id, need > CM_NEED_APPROVAL ? need : CM_NEED_APPROVAL, shown, NULL);
  if (cm_run_has(run, CM_HAS_STAND_INS)) {
    hold(run, id);
  } else {
    cm_approvals_postpone(run, id);
  }
  return CM_CLEARANCE_SETTLED;
}

static void hold_with_references(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  cm_buffer text = {.allocator = run->allocator};
  if (run->judging.is_open &&
      cm_ledger_translate(run->judging.ledger, cm_owned_text(call->arguments), &text)) {
    cm_judgement *judgement = cm_call_judgement(call, run->allocator);
    text.failed |=
        judgement == NULL || !cm_own(run->allocator, cm_buffer_text(&text), &judgement->sent_arguments);
  }
  cm_carrying_take(run, id, cm_carrying_find(run, id));
  text.length = 0;
  cm_add_shown_references(&text, &run->record, cm_run_journal_id(run), cm_call_sent_arguments(call));
  if (!text.failed && cm_run_is_running(run))
    cm_holding_clearance(run, id, CM_NEED_APPROVAL, cm_buffer_text(&text));
  cm_end_if_failed(run, &text);
}

/* As when a loop looks up each item's customer: before the first held write it asked the tool about another.
 */
static bool is_look_up(const cm_run *run, const cm_call *call) {
  bool asked_about_another = false;
  for (uint32_t id = 1; id < run->preview.first_held; id++) {
    const cm_call *earlier = cm_run_call(run, id);
    if (earlier->work.tool != call->work.tool) continue;
    if (cm_text_equal(cm_owned_text(earlier->arguments), cm_owned_text(call->arguments))) return false;
    asked_about_another = true;
  }
  return asked_about_another;
}

void cm_holding_note_spelling(cm_run *run, cm_text text) {
  cm_preview *preview = &run->preview;
  if (preview->provenance == NULL)
    preview->provenance =
        cm_provenance_new(run->allocator, cm_limit_size(run->settings.memory_bytes / PROVENANCE_SHARE),
                          cm_owned_text(run->program));
  if (preview->provenance == NULL) {
    cm_end_out_of_memory(run);
  } else {
    cm_provenance_add_stand_in(preview->provenance, text);
  }
}

/* For arguments that have no mark of a stand-in. */
static bool may_hide_stand_in(cm_run *run, const cm_call *call) {
  cm_preview *preview = &run->preview;
  if (preview->provenance == NULL) return false;
  while (preview->known_turns < run->record.event_count) {
    const cm_event *event = &run->record.events[preview->known_turns++];
    if (event->type != CM_FRAME_EVENT_RESULT && event->type != CM_FRAME_EVENT_ERROR) continue;
    const cm_call *answered = cm_run_call(run, event->id);
    if (cm_call_has_stand_in(answered) ||
        (answered->status != CM_CALL_OK && answered->status != CM_CALL_ERROR))
      continue;
    cm_provenance_add_real(preview->provenance, cm_owned_text(answered->arguments));
    cm_provenance_add_real(preview->provenance, cm_owned_text(answered->reply));
  }
  return !cm_provenance_is_real(preview->provenance, cm_owned_text(call->arguments));
}

/* A write needs no such care, since it is only shown. */
static cm_dependence dependence_of(cm_run *run, const cm_call *call) {
  const cm_dependence marked = cm_dependence_of(&run->record, cm_owned_text(call->arguments));
  const bool is_hidden = marked == CM_DEPENDS_ON_NOTHING && !call->write && may_hide_stand_in(run, call);
  return is_hidden ? CM_DEPENDS_OBSCURELY : marked;
}

bool cm_holding_takes_call(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  const cm_tool *tool = cm_run_tool(run, call);
  const cm_dependence dependence = dependence_of(run, call);
  const bool is_refused = call->work.complaint.length > 0 && call->work.complaint_is_final;
  const bool saves = !call->write && tool->builtin && cm_text_equal(tool->id, cm_text_of("saveValue"));
  if (is_refused && dependence != CM_DEPENDS_OBSCURELY) return false;
  if (dependence == CM_DEPENDS_ON_NOTHING && !saves && !cm_is_wait(run, call)) {
    if (!call->write && !tool->builtin && !run->preview.has_read && !is_look_up(run, call)) {
      run->preview.has_read = true;
      add_caveat(run, "the program calls ", tool->id, " after a held write, and has not seen its effect.");
    }
    return false;
  }
  call->work.is_reported = false;
  if (call->write && dependence == CM_DEPENDS_BY_REFERENCE) {
    hold_with_references(run, id);
    return true;
  }
  if (!saves) add_caveat(run, "a call of ", tool->id, " needs what only the real run will know.");
  cm_replies_answer(run, id, CM_CALL_OK, cm_text_of(CM_STAND_IN_REPLY));
  count_idle_step(run);
  return true;
}

void cm_holding_advance(cm_run *run) {
  if (run->calls.under_way > 0 || !cm_guest_is_idle(run) || cm_timers_next_ns(run) == CM_NEVER) return;
  cm_timers_fire(run, cm_timers_next_ns(run));
  count_idle_step(run);
}

static bool has_caveat(const cm_run *run) {
  for (uint32_t at = 0; at < run->record.warning_count; at++) {
    if (cm_is_caveat(run->record.warnings[at])) return true;
  }
  return false;
}

/* No stand-in can have caused it, so the real run would make some writes and then fail in the same way. */
static bool is_own_mistake(const cm_run *run, cm_text error) {
  return !has_caveat(run) && (cm_json_slice_is(error, "name", "\"ReferenceError\"") ||
                              cm_json_slice_is(error, "name", "\"NotAllowedError\"") ||
                              cm_json_slice_is(error, "name", "\"ValidationError\""));
}

bool cm_holding_takes_ending(cm_run *run, cm_text error) {
  if (error.length > 0) {
    if (is_own_mistake(run, error)) return false;
    cm_buffer message = {.allocator = run->allocator};
    cm_add_error_message(&message, error, MAX_CAVEAT_ERROR_BYTES);
    add_caveat(run, "the preview ended early (", cm_buffer_text(&message), ").");
    cm_end_if_failed(run, &message);
  }
  cm_end_in_pause(run);
  return true;
}

void cm_holding_clear(cm_run *run) { cm_provenance_free(run->preview.provenance); }
