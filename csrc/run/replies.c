/* How a call ends: its status, its effect, and what is kept of its values. */
#include "state.h"

#define MAX_REFUSAL_BYTES 4000

/* Only `writes` and warnings read them again. */
static bool keep_brief(const cm_run *run, bool wanted, cm_text json, cm_owned *kept) {
  if (!wanted) json.length = 0;
  if (json.length <= CM_SHOWN_VALUE_BYTES)
    return json.length == kept->length || cm_own(run->allocator, json, kept);
  cm_buffer brief = {.allocator = run->allocator};
  cm_json_add_shortened(&brief, json, CM_SHOWN_VALUE_BYTES);
  const bool copied = !brief.failed && cm_own(run->allocator, cm_buffer_text(&brief), kept);
  cm_buffer_clear(&brief);
  return copied;
}

static void report(cm_run *run, uint32_t id, cm_text error) {
  if (cm_run_has(run, CM_REPORTS_EVENTS))
    cm_run_emit(run, CM_FRAME_RUN_SETTLED, id, cm_run_call(run, id)->status, error);
}

static void answer(cm_run *run, uint32_t id, cm_call_status status, cm_text reply) {
  cm_call *call = cm_run_call(run, id);
  if (call->phase != CM_PHASE_QUEUED) cm_calls_leave_host(run, id);
  call->phase = CM_PHASE_ANSWERED;
  call->status = status;
  call->rejects = status != CM_CALL_OK;
  call->end_ns = run->clock.now_ns;
  report(run, id, call->rejects ? reply : cm_text_of(""));
  cm_disown(run->allocator, &call->complaint);
  if (!keep_brief(run, call->write, cm_owned_text(call->arguments), &call->arguments) ||
      !keep_brief(run, call->write || call->rejects, reply, &call->reply)) {
    cm_run_out_of_memory(run);
  }
  cm_events_add_reply(run, id, reply);
}

void cm_replies_refuse(cm_run *run, uint32_t id, cm_call_status status, const char *name, cm_text message) {
  cm_buffer error = {.allocator = run->allocator};
  cm_add_refusal(&error, name, cm_call_tool_id(run, cm_run_call(run, id)),
                 cm_text_prefix(message, MAX_REFUSAL_BYTES));
  if (error.failed) cm_run_out_of_memory(run);
  answer(run, id, status, error.failed ? cm_text_of(CM_OUT_OF_MEMORY_ERROR) : cm_buffer_text(&error));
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
    answer(run, frame->id, CM_CALL_OK, frame->text);
  }
}

void cm_replies_settle(cm_run *run, const cm_frame *frame) {
  cm_call *call = cm_run_call(run, frame->id);
  const bool reached = call->phase == CM_PHASE_STARTED;
  if (frame->type == CM_FRAME_HOST_RETURNED || frame->type == CM_FRAME_HOST_RESULT) {
    if (!reached) {
      cm_run_protocol_broken(run);
      return;
    }
    call->effect = CM_EFFECT_DONE;
    if (frame->type == CM_FRAME_HOST_RESULT) take_result(run, frame);
  } else if (frame->type == CM_FRAME_HOST_ERROR) {
    if (reached && call->effect != CM_EFFECT_DONE && frame->detail == 0) call->effect = CM_EFFECT_FAILED;
    answer(run, frame->id, CM_CALL_ERROR, frame->text);
  } else {
    /* Some frameworks validate, or apply a guardrail, only inside the function that runs the tool. */
    if (call->effect != CM_EFFECT_DONE) call->effect = CM_EFFECT_NONE;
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
    if (!keep_brief(run, true, frame->text, &call->complaint)) cm_run_out_of_memory(run);
    report(run, frame->id, frame->text);
  }
}
