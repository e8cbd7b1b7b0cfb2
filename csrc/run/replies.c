#include "replies.h"

#include "commits.h"
#include "ending.h"
#include "events.h"
#include "keeping.h"
#include "steps.h"

#define MAX_REFUSAL_BYTES 4000
/* A record that is full still takes the small replies of the writes that were under way. */
#define MAX_REPLY_PAST_LIMIT 8192

static const char UNRECORDED_REPLY[] =
    "{\"name\":\"LimitError\",\"message\":\"The tool ran, but its reply was too large to record "
    "(limits.maxJournalBytes).\"}";

cm_write_state cm_write_state_of(cm_effect effect) {
  static const cm_write_state STATES[CM_EFFECT_COUNT] = {CM_WRITE_FAILED, CM_WRITE_UNKNOWN, CM_WRITE_DONE,
                                                         CM_WRITE_FAILED, CM_WRITE_REFUSED};
  return STATES[effect];
}

cm_write cm_write_of(const cm_run *run, const cm_call *call, cm_buffer *call_id) {
  cm_call_add_id(call_id, call, cm_run_journal_id(run));
  return (cm_write){
      .run_id = cm_owned_text(run->record.run_id),
      .call_id = cm_buffer_text(call_id),
      .tool = call->tool_id,
      /* A record that is not kept whole has only the arguments that were sent. */
      .arguments = call->arguments.length > 0 ? cm_owned_text(call->arguments) : cm_call_sent_arguments(call),
      .identity = call->judgement != NULL ? cm_owned_text(call->judgement->identity) : cm_text_of(""),
      .turn = call->turn};
}

static void report(cm_run *run, uint32_t id, cm_text error) {
  const cm_call *call = cm_run_call(run, id);
  if (cm_run_has(run, CM_REPORTS_EVENTS) && run->stage != CM_STAGE_ENDED && call->work.is_reported)
    cm_run_tell(run, CM_NOTICE_SETTLED, id, cm_call_status_seen(call), error);
}

static void tell_ledger(cm_run *run, const cm_call *call, cm_text reply) {
  cm_buffer id = {.allocator = run->allocator};
  cm_call_add_id(&id, call, cm_run_journal_id(run));
  const bool is_unknown = call->work.repeats && call->effect == CM_EFFECT_NONE;
  cm_ledger_settle(run->judging.ledger, cm_buffer_text(&id),
                   is_unknown ? CM_WRITE_UNKNOWN : cm_write_state_of(call->effect), reply);
  cm_end_if_failed(run, &id);
}

void cm_replies_tell_if_unanswered(cm_run *run, const cm_call *call, cm_text reply) {
  cm_ledger *ledger = run->judging.ledger;
  if (!call->write || call->effect != CM_EFFECT_DONE || ledger == NULL) return;
  const bool is_error = cm_call_rejects(call) || call->work.reply_is_refused;
  if (!is_error && !cm_ledger_is_misread(ledger, call->tool_id, reply)) return;
  cm_buffer id = {.allocator = run->allocator};
  cm_write write = cm_write_of(run, call, &id);
  write.reply = reply;
  write.reply_is_error = is_error;
  cm_ledger_note_unanswered(ledger, &write);
  cm_end_if_failed(run, &id);
}

void cm_replies_answer(cm_run *run, uint32_t id, cm_call_status status, cm_text reply) {
  cm_call *call = cm_run_call(run, id);
  /* Before the call counts as answered, since this may make the record drop what answered calls hold. */
  if (!cm_keep_afford(run, reply.length) && reply.length > MAX_REPLY_PAST_LIMIT) {
    status = CM_CALL_ERROR;
    reply = cm_text_of(UNRECORDED_REPLY);
  }
  if (!cm_call_is_with_host(call)) cm_keep_arguments(run, call);
  cm_step(run, id, CM_STATE_ANSWERED);
  call->status = status;
  report(run, id, status != CM_CALL_OK ? reply : cm_text_of(""));
  cm_disown(run->allocator, &call->work.complaint);
  cm_keep_reply(run, call, reply);
  if (call->work.is_let_run) tell_ledger(run, call, reply);
  if (call->work.is_let_run) cm_replies_tell_if_unanswered(run, call, reply);
  const bool is_late = run->stage == CM_STAGE_ENDED && run->judging.ledger != NULL;
  if (call->has_intent && (run->commits.is_wanted || is_late)) cm_commits_want(run, false);
  cm_events_add_reply(run, id, reply);
}

void cm_replies_refuse(cm_run *run, uint32_t id, cm_call_status status, const char *name, cm_text message) {
  cm_buffer error = {.allocator = run->allocator};
  cm_add_refusal(&error, name, cm_run_call(run, id)->tool_id, cm_text_prefix(message, MAX_REFUSAL_BYTES));
  if (error.failed) cm_end_out_of_memory(run);
  cm_replies_answer(run, id, status,
                    error.failed ? cm_text_of(CM_OUT_OF_MEMORY_ERROR) : cm_buffer_text(&error));
  cm_buffer_clear(&error);
}

void cm_replies_explain(cm_run *run, uint32_t id, cm_call_status status, const char *name, cm_text rest) {
  cm_buffer message = {.allocator = run->allocator};
  cm_buffer_add(&message, cm_run_call(run, id)->tool_id);
  cm_buffer_add(&message, rest);
  if (message.failed) cm_end_out_of_memory(run);
  cm_replies_refuse(run, id, status, name, cm_buffer_text(&message));
  cm_buffer_clear(&message);
}

void cm_replies_take_return(cm_run *run, uint32_t id) {
  cm_run_call(run, id)->effect = CM_EFFECT_DONE;
  cm_record_touch(&run->record, id);
}

/* A repeat that fails says nothing of whether the start before it took effect. */
static void note_failure(cm_call *call, cm_effect effect) {
  if (call->state == CM_STATE_STARTED) call->effect = call->work.repeats ? CM_EFFECT_UNKNOWN : effect;
}

void cm_replies_take_result(cm_run *run, uint32_t id, cm_effect effect, cm_text json, uint64_t bytes) {
  cm_call *call = cm_run_call(run, id);
  call->effect = CM_EFFECT_DONE;
  if (effect != CM_EFFECT_DONE) note_failure(call, effect);
  call->result_bytes = cm_limit_size(bytes);
  if (bytes <= run->settings.max_tool_result_bytes && bytes == json.length) {
    cm_replies_answer(run, id, CM_CALL_OK, json);
    return;
  }
  cm_end_at_limit(run, CM_LIMIT_TOOL_RESULT, bytes, call->tool_id);
  cm_replies_refuse(run, id, CM_CALL_ERROR, "LimitError",
                    cm_text_of("The tool ran, but its reply was too large (limits.maxToolResultBytes)."));
}

void cm_replies_take_error(cm_run *run, uint32_t id, cm_effect effect, cm_text error) {
  cm_call *call = cm_run_call(run, id);
  /* What a tool returned may itself have been its error. */
  if (effect != CM_EFFECT_DONE) note_failure(call, effect);
  /* The run's own end has cut it off, and a resume must find it unanswered. */
  if (run->stage == CM_STAGE_ENDED && call->effect == CM_EFFECT_UNKNOWN) return;
  cm_replies_answer(run, id, CM_CALL_ERROR, error);
}

void cm_replies_take_refusal(cm_run *run, uint32_t id, cm_call_status status, cm_text message) {
  cm_call *call = cm_run_call(run, id);
  /* Some frameworks validate, or apply a guardrail, only inside the function that runs the tool. */
  if (call->effect != CM_EFFECT_DONE) note_failure(call, CM_EFFECT_NONE);
  if (status == CM_CALL_DENIED) {
    cm_replies_refuse(run, id, status, "ApprovalError", message);
  } else {
    cm_replies_refuse(run, id, CM_CALL_INVALID, "ValidationError",
                      call->work.complaint.length > 0 ? cm_owned_text(call->work.complaint) : message);
  }
}

void cm_replies_note_refusal(cm_run *run, uint32_t id, cm_text error) {
  cm_call *call = cm_record_find_call(&run->record, id);
  if (call == NULL || call->event == 0 || cm_call_rejects(call)) {
    cm_end_in_broken_protocol(run);
  } else if (!call->work.reply_is_refused) {
    call->work.reply_is_refused = true;
    if (!cm_keep_brief(run, error, &call->work.complaint)) cm_end_out_of_memory(run);
    cm_replies_tell_if_unanswered(run, call, error);
    if (run->judging.ledger != NULL)
      cm_ledger_note_failure(run->judging.ledger, call->tool_id, cm_call_sent_arguments(call), call->event);
    report(run, id, error);
  }
}
