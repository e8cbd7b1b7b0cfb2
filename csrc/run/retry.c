/* What becomes of a call that has been made before, in an earlier attempt or by a host that died, and what
 * the outcome says of that. */
#include "state.h"

#define MAX_STANDING_BYTES 380
#define MAX_ARGUMENT_BYTES 100

static void tell(cm_run *run, uint32_t id, const char *error_name, const char *what) {
  cm_buffer message = {.allocator = run->allocator};
  cm_buffer_add(&message, cm_call_tool_id(run, cm_run_call(run, id)));
  cm_buffer_add_string(&message, what);
  if (message.failed) cm_run_out_of_memory(run);
  if (error_name != NULL) {
    cm_replies_refuse(run, id, CM_CALL_ERROR, error_name, cm_buffer_text(&message));
  } else {
    cm_logs_warn(run, cm_buffer_text(&message));
  }
  cm_buffer_clear(&message);
}

bool cm_retry_answers(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  const bool is_interrupted = call->write && call->effect != CM_EFFECT_NONE;
  const cm_call *earlier = is_interrupted ? call : call->match;
  bool has_reply = false;
  const cm_verdict verdict =
      earlier != NULL ? cm_call_verdict(earlier, &has_reply) : (cm_verdict){.effect = CM_EFFECT_NONE};
  const bool is_write = earlier != NULL && earlier->write;
  const bool is_open = !has_reply || (is_write && verdict.effect == CM_EFFECT_UNKNOWN);
  /* A late reply names its call only by attempt and id, so a write that can get one starts once in an
   * attempt. */
  const bool runs_again = verdict.effect == CM_EFFECT_NONE ||
                          (is_write && verdict.effect == CM_EFFECT_FAILED && !is_interrupted) ||
                          (is_open && (!is_write || cm_catalog_tool(run->catalog, call->tool)->idempotent));
  call->repeats =
      runs_again && is_write && (verdict.effect == CM_EFFECT_UNKNOWN || verdict.effect == CM_EFFECT_DONE);
  call->effect = call->repeats ? CM_EFFECT_UNKNOWN : runs_again ? CM_EFFECT_NONE : verdict.effect;
  if (call->effect != CM_EFFECT_NONE && call->start_order == 0) call->start_order = ++run->record.start_count;
  if (runs_again) {
    call->status = CM_CALL_SKIPPED;
    return false;
  }

  call->write = is_write;
  call->replayed = !is_interrupted;
  call->unreported = true;
  if (verdict.effect == CM_EFFECT_DONE && is_open) {
    tell(run, id, "LostReplyError",
         " took effect in an earlier run, but its reply was lost. It is not run again: catch this error to "
         "go on.");
  } else if (is_open) {
    tell(run, id, "UnknownOutcomeError",
         " was started with these arguments before, and may or may not have taken effect. It is not run "
         "again: find out "
         "with a read, and catch this error to go on.");
  } else {
    if (verdict.rejects && verdict.effect == CM_EFFECT_DONE) {
      tell(run, id, NULL,
           " had run before and was not run again, but its reply was refused. Catch that error to go on.");
    } else if (verdict.rejects) {
      tell(run, id, NULL,
           " was not run again, and threw the error that it had thrown before, as a write depends on that.");
    } else if (earlier->raw != call->raw) {
      tell(run, id, NULL,
           " was not run again, so its reply has the form that it had before, with or without `.raw`.");
    }
    call->result_bytes = verdict.rejects ? 0 : verdict.reply.length;
    cm_replies_answer(run, id, verdict.rejects ? CM_CALL_ERROR : CM_CALL_OK, cm_owned_text(verdict.reply));
  }
  return true;
}

static uint64_t each_replayed(const cm_run *run, const cm_call *call) {
  (void)run;
  return call->replayed && !(call->write && call->effect == CM_EFFECT_UNKNOWN);
}

static void warn_of_standing_writes(cm_run *run) {
  const cm_history *history = &run->history;
  cm_buffer list = {.allocator = run->allocator};
  uint32_t count = 0;
  uint32_t shown = 0;
  for (uint32_t at = 0; at < history->call_count; at++) {
    const cm_call *call = history->deeds[at].call;
    if (call == NULL || !call->write || history->deeds[at].claimed) continue;
    bool has_reply = false;
    const cm_effect effect = cm_call_verdict(call, &has_reply).effect;
    if (effect != CM_EFFECT_DONE && effect != CM_EFFECT_UNKNOWN) continue;
    count++;
    if (list.length > MAX_STANDING_BYTES - MAX_ARGUMENT_BYTES) continue;
    cm_buffer_add_string(&list, shown++ > 0 ? ", " : ": ");
    cm_buffer_add(&list, cm_owned_text(call->name));
    cm_buffer_add_string(&list, "(");
    cm_json_add_shortened(&list, cm_owned_text(call->arguments), MAX_ARGUMENT_BYTES);
    cm_buffer_add_string(&list, effect == CM_EFFECT_DONE ? ")" : ") (outcome unknown)");
  }
  cm_buffer warning = {.allocator = run->allocator, .failed = list.failed};
  if (count > 0) {
    cm_add_member(&warning, "This program did not make ", count);
    cm_buffer_add_string(&warning, count == 1 ? " write of an earlier run, which still stands"
                                              : " writes of earlier runs, which still stand");
    cm_buffer_add(&warning, cm_buffer_text(&list));
    if (count > shown) cm_add_member(&warning, ", and more: ", count - shown);
    cm_logs_warn(run, cm_buffer_text(&warning));
  }
  if (warning.failed) cm_run_out_of_memory(run);
  cm_buffer_clear(&warning);
  cm_buffer_clear(&list);
}

void cm_retry_report(cm_buffer *outcome, cm_run *run) {
  if (run->history.past.count == 0) return;
  cm_tallies tallies;
  cm_tally(run, false, each_replayed, &tallies);
  cm_buffer_add_string(outcome, ",\"replayed\":[");
  for (size_t at = 0; at < tallies.count; at++) {
    cm_open_call(outcome, cm_call_tool_id(run, tallies.of[at].first));
    cm_add_member(outcome, ",\"count\":", tallies.of[at].amount);
    cm_buffer_add_string(outcome, "}");
  }
  cm_buffer_add_string(outcome, "]");
  warn_of_standing_writes(run);
}
