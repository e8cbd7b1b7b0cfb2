/* A reply's two steps. The host's thread settles the call, which is cheap and frees its slot at once; the
 * guest's thread then checks the value, which may be slow. */
#include "schema/schema.h"
#include "state.h"

#define MAX_REFUSAL_BYTES 4000

/* The error that the program gets when the host did not run the tool, or threw more text than can cross. */
static bool host_refusal(cm_run *run, const cm_call *call, const cm_frame *frame, cm_owned *error) {
  const bool invalid = frame->type == CM_FRAME_HOST_INVALID;
  const bool core_refused_too = invalid && call->note.length > 0;
  cm_buffer message;
  cm_buffer_init(&message, run->carrier.allocator);
  cm_buffer_add(&message, core_refused_too ? (cm_text){call->note.data, call->note.length}
                                           : cm_text_prefix(frame->text, MAX_REFUSAL_BYTES));
  const char *name = invalid                               ? "ValidationError"
                     : frame->type == CM_FRAME_HOST_DENIED ? "ApprovalError"
                                                           : "Error";
  const bool made = cm_refusal_json(run, name, cm_call_tool_id(run, call), &message, error);
  cm_buffer_clear(&message);
  return made;
}

static cm_call_status status_for(uint32_t frame_type) {
  switch (frame_type) {
    case CM_FRAME_HOST_RESULT:
      return CM_CALL_OK;
    case CM_FRAME_HOST_INVALID:
      return CM_CALL_INVALID;
    case CM_FRAME_HOST_DENIED:
      return CM_CALL_DENIED;
    default:
      return CM_CALL_ERROR;
  }
}

/* Takes `reply` over. */
static void settle(cm_run *run, const cm_frame *frame, cm_owned *reply, uint64_t now_ns) {
  cm_call *call = cm_run_call(run, frame->id);
  const cm_call_status status = status_for(frame->type);
  const size_t bytes = cm_frame_value_bytes(frame, frame->text);
  if (status == CM_CALL_OK) {
    call->result_bytes = bytes;
    if (bytes > run->settings.max_tool_result_bytes) {
      call->status = CM_CALL_ERROR;
      call->end_ns = now_ns;
      cm_end_past_limit(run, CM_LIMIT_TOOL_RESULT, bytes, cm_call_tool_id(run, call));
      return;
    }
    if (reply->length != bytes) {
      cm_end_protocol_broken(run);
      return;
    }
  } else if (reply->length == 0 && !host_refusal(run, call, frame, reply)) {
    cm_end_out_of_memory(run);
    return;
  }
  cm_calls_answer(run, frame->id, status, *reply, now_ns);
  *reply = (cm_owned){NULL, 0};
}

void cm_run_settle_call(cm_run *run, const cm_frame *frame) {
  const size_t bytes = cm_frame_value_bytes(frame, frame->text);
  const bool is_json = frame->type == CM_FRAME_HOST_RESULT || frame->type == CM_FRAME_HOST_ERROR;
  const bool is_whole = bytes == frame->text.length && bytes <= cm_run_text_cap(run, frame->type);
  cm_owned reply = {NULL, 0};
  const bool copied = !is_json || !is_whole || cm_own(run, frame->text, &reply);

  const uint64_t now_ns = cm_run_now(run);
  if (cm_run_enter(run, now_ns)) {
    if (frame->id == 0 || frame->id > run->call_count ||
        cm_run_call(run, frame->id)->status != CM_CALL_ABORTED) {
      cm_end_protocol_broken(run);
    } else if (!copied) {
      cm_end_out_of_memory(run);
    } else {
      settle(run, frame, &reply, now_ns);
    }
    cm_run_unlock(run);
  }
  cm_disown(run, &reply);
}

/* Sets `*mismatch`, with the reason in the scratch's message, when the value does not fit the schema. */
static cm_status check_value(const cm_run *run, const cm_tool *tool, cm_text json, const cm_engine *engine,
                             cm_scratch *scratch, bool *mismatch) {
  const cm_json *value = NULL;
  cm_status status =
      cm_json_parse(json.length > 0 ? json : cm_text_of("null"), (size_t)run->settings.max_depth,
                    &scratch->arena, &value, &scratch->message);
  if (status != CM_OK) return status;
  cm_buffer problem;
  cm_buffer_init(&problem, run->carrier.allocator);
  status = cm_schema_validate(tool->output, value, engine, &scratch->arena, &problem);
  *mismatch = status == CM_INVALID;
  if (*mismatch) {
    cm_buffer_add(&scratch->message, tool->id);
    cm_buffer_add_string(&scratch->message,
                         ": the tool ran, but its reply does not match its output schema: ");
    cm_buffer_add(&scratch->message, cm_buffer_text(&problem));
    status = problem.failed ? CM_NOMEM : CM_OK;
  }
  cm_buffer_clear(&problem);
  return status;
}

/* Swaps the reply for a ValidationError when it does not fit. False when the run has ended instead. */
static bool check_reply(cm_run *run, uint32_t tool_index, const cm_engine *engine, cm_frame *reply) {
  const cm_tool *tool = cm_catalog_tool(run->catalog, tool_index);
  cm_status status = CM_OK;
  bool mismatch = false;
  if (tool->output != NULL) {
    cm_scratch scratch;
    cm_scratch_init(&scratch, run);
    status = check_value(run, tool, reply->text, engine, &scratch, &mismatch);
    if (status == CM_OK && mismatch) {
      cm_disown(run, &run->delivered);
      if (!cm_refusal_json(run, "ValidationError", tool->id, &scratch.message, &run->delivered))
        status = CM_NOMEM;
      reply->type = CM_FRAME_REPLY_ERROR;
      reply->text = (cm_text){run->delivered.data, run->delivered.length};
    }
    cm_scratch_clear(&scratch);
  } else if (cm_json_deeper_than(reply->text, (size_t)run->settings.max_depth)) {
    status = CM_TOO_DEEP;
  }
  if (status == CM_OK && !mismatch) return true;

  if (!cm_run_enter(run, cm_run_now(run))) return false;
  cm_run_call(run, reply->id)->status = CM_CALL_ERROR;
  if (status == CM_OK) {
    if (run->last_failed_reply < run->replies_delivered) run->last_failed_reply = run->replies_delivered;
    cm_run_emit(run, CM_FRAME_REFUSED, reply->id, tool_index, reply->text);
  } else {
    cm_end_unchecked(run, status, "the reply of ", tool->id);
  }
  cm_run_unlock(run);
  return status == CM_OK;
}

bool cm_run_next_reply(cm_run *run, const cm_engine *engine, cm_frame *reply) {
  cm_disown(run, &run->delivered);
  cm_run_lock(run);
  const uint32_t id = cm_run_ended(run) ? 0 : cm_calls_take_reply(run);
  if (id == 0) {
    cm_run_unlock(run);
    return false;
  }
  cm_call *call = cm_run_call(run, id);
  const uint32_t tool = call->tool;
  const bool ok = call->status == CM_CALL_OK;
  run->delivered = call->text;
  call->text = (cm_owned){NULL, 0};
  cm_run_unlock(run);

  *reply = (cm_frame){.type = ok ? CM_FRAME_REPLY_RESULT : CM_FRAME_REPLY_ERROR,
                      .id = id,
                      .text = {run->delivered.length > 0 ? run->delivered.data : "", run->delivered.length}};
  return !ok || check_reply(run, tool, engine, reply);
}
