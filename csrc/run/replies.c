/* How a call ends: its status, its effect, and what is kept of its values. */
#include "state.h"

#define MAX_REFUSAL_BYTES 4000
/* A record that is full still takes the small replies of the writes that were under way. */
#define MAX_REPLY_PAST_LIMIT 8192

static const char UNRECORDED_REPLY[] =
    "{\"name\":\"LimitError\",\"message\":\"The tool ran, but its reply was too large to record "
    "(limits.maxJournalBytes).\"}";

static void report(cm_run *run, uint32_t id, cm_text error) {
  if (cm_run_has(run, CM_REPORTS_EVENTS) && run->stage != CM_STAGE_ENDED && !cm_run_call(run, id)->unreported)
    cm_run_emit(run, CM_FRAME_RUN_SETTLED, id, cm_run_call(run, id)->status, error);
}

void cm_replies_answer(cm_run *run, uint32_t id, cm_call_status status, cm_text reply) {
  cm_call *call = cm_run_call(run, id);
  /* Before the call counts as answered, since this may make the record drop what answered calls hold. */
  if (!cm_keep_afford(run, reply.length) && reply.length > MAX_REPLY_PAST_LIMIT) {
    status = CM_CALL_ERROR;
    reply = cm_text_of(UNRECORDED_REPLY);
  }
  if (cm_call_is_with_host(call)) cm_calls_leave_host(run, id);
  call->phase = CM_PHASE_ANSWERED;
  call->status = status;
  call->rejects = status != CM_CALL_OK;
  call->end_ns = run->clock.now_ns;
  report(run, id, call->rejects ? reply : cm_text_of(""));
  cm_disown(run->allocator, &call->complaint);
  cm_keep_values(run, call, reply);
  cm_journal_mark(run, id);
  cm_commits_note_reply(run, call);
  if (call->replayed || cm_held_takes_all(run)) {
    cm_held_add_reply(run, id);
  } else {
    cm_events_add_reply(run, id, reply);
  }
}

void cm_replies_refuse(cm_run *run, uint32_t id, cm_call_status status, const char *name, cm_text message) {
  cm_buffer error = {.allocator = run->allocator};
  cm_add_refusal(&error, name, cm_call_tool_id(run, cm_run_call(run, id)),
                 cm_text_prefix(message, MAX_REFUSAL_BYTES));
  if (error.failed) cm_run_out_of_memory(run);
  cm_replies_answer(run, id, status,
                    error.failed ? cm_text_of(CM_OUT_OF_MEMORY_ERROR) : cm_buffer_text(&error));
  cm_buffer_clear(&error);
}

static void take_result(cm_run *run, const cm_frame *frame) {
  cm_call *call = cm_run_call(run, frame->id);
  call->result_bytes = cm_frame_value_bytes(frame, frame->text);
  if (call->result_bytes > run->settings.max_tool_result_bytes || call->result_bytes != frame->text.length) {
    cm_run_pass_limit(run, CM_LIMIT_TOOL_RESULT, call->result_bytes, cm_call_tool_id(run, call));
    cm_replies_refuse(run, frame->id, CM_CALL_ERROR, "LimitError",
                      cm_text_of("The tool ran, but its reply was too large (limits.maxToolResultBytes)."));
  } else {
    cm_replies_answer(run, frame->id, CM_CALL_OK, frame->text);
  }
}

void cm_replies_settle(cm_run *run, const cm_frame *frame) {
  cm_call *call = cm_run_call(run, frame->id);
  const bool reached = call->phase == CM_PHASE_STARTED;
  /* Otherwise this failure says nothing of whether it has taken effect. */
  const bool is_first_try = call->effect != CM_EFFECT_DONE && !call->repeats;
  if (frame->type == CM_FRAME_HOST_RETURNED || frame->type == CM_FRAME_HOST_RESULT) {
    if (!reached) {
      cm_run_protocol_broken(run);
      return;
    }
    call->effect = CM_EFFECT_DONE;
    cm_journal_mark(run, frame->id);
    if (frame->type == CM_FRAME_HOST_RESULT) take_result(run, frame);
  } else if (frame->type == CM_FRAME_HOST_ERROR) {
    if (reached && is_first_try && frame->detail == 0) call->effect = CM_EFFECT_FAILED;
    cm_replies_answer(run, frame->id, CM_CALL_ERROR, frame->text);
  } else {
    /* Some frameworks validate, or apply a guardrail, only inside the function that runs the tool. */
    if (is_first_try) call->effect = CM_EFFECT_NONE;
    if (frame->type == CM_FRAME_HOST_DENIED) {
      cm_replies_refuse(run, frame->id, CM_CALL_DENIED, "ApprovalError", frame->text);
    } else {
      cm_replies_refuse(run, frame->id, CM_CALL_INVALID, "ValidationError",
                        call->complaint.length > 0 ? cm_owned_text(call->complaint) : frame->text);
    }
  }
}

void cm_replies_note_refusal(cm_run *run, const cm_frame *frame) {
  cm_call *call = frame->id > 0 && frame->id <= run->record.call_count ? cm_run_call(run, frame->id) : NULL;
  if (call == NULL || call->event == 0 || call->rejects) {
    cm_run_protocol_broken(run);
  } else if (call->status == CM_CALL_OK) {
    call->status = CM_CALL_ERROR;
    if (!cm_keep_brief(run, true, frame->text, &call->complaint)) cm_run_out_of_memory(run);
    report(run, frame->id, frame->text);
  }
}
