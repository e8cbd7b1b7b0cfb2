/* The verdict on a call from the guest: allowed, within budget, and valid. */
#include <string.h>

#include "catalog/nearest.h"
#include "schema/schema.h"
#include "state.h"

#define MAX_UNKNOWN_NAME_BYTES 120

typedef struct request {
  uint32_t id;
  uint32_t tool;
  cm_text tool_id; /* as the guest spelt it, when there is no such tool */
  cm_text arguments;
  size_t argument_bytes;
  cm_status check; /* CM_OK when the check reached a verdict */
  bool refused;    /* the scratch's message says why */
} request;

static cm_text without_prefix(cm_text name) {
  const cm_text prefix = cm_text_of("external_");
  if (name.length <= prefix.length || memcmp(name.data, prefix.data, prefix.length) != 0) return name;
  return (cm_text){name.data + prefix.length, name.length - prefix.length};
}

static void refuse_unknown(const cm_run *run, cm_text name, request *call, cm_buffer *message) {
  name = cm_text_prefix(name, MAX_UNKNOWN_NAME_BYTES);
  call->tool_id = without_prefix(name);
  call->refused = true;
  cm_buffer_add(message, name);
  cm_buffer_add_string(message, " is not defined: no such tool is available or allowed here.");
  if (!cm_add_suggestion(message, run->catalog, name)) cm_add_tool_list(message, run->catalog);
}

static void check_arguments(const cm_run *run, request *call, const cm_engine *engine, cm_scratch *scratch) {
  const cm_tool *tool = cm_catalog_tool(run->catalog, call->tool);
  const size_t max_depth = (size_t)run->settings.max_depth;
  call->tool_id = tool->id;
  if (call->argument_bytes > run->settings.max_argument_bytes) return;
  if (tool->input == NULL) {
    call->check = cm_json_check(call->arguments, max_depth, &scratch->arena, &scratch->message);
    return;
  }
  const cm_json *value = NULL;
  call->check = cm_json_parse(call->arguments, max_depth, &scratch->arena, &value, &scratch->message);
  if (call->check != CM_OK) return;

  cm_buffer problem;
  cm_buffer_init(&problem, run->carrier.allocator);
  call->check = cm_schema_validate(tool->input, value, engine, &scratch->arena, &problem);
  if (call->check == CM_INVALID) {
    call->refused = true;
    cm_buffer_add(&scratch->message, tool->id);
    cm_buffer_add_string(&scratch->message, ": ");
    cm_buffer_add(&scratch->message, cm_buffer_text(&problem));
    call->check = problem.failed || scratch->message.failed ? CM_NOMEM : CM_OK;
  }
  cm_buffer_clear(&problem);
}

static void record(cm_run *run, const request *call, const cm_buffer *message, uint64_t now_ns) {
  cm_call *entry = cm_calls_add(run, call->tool, call->argument_bytes, now_ns);
  if (entry == NULL) return;
  const bool known = call->tool != CM_NO_TOOL;
  if (known && (!call->refused || cm_catalog_tool(run->catalog, call->tool)->has_own_validator)) {
    if (call->refused && !cm_own(run, cm_buffer_text(message), &entry->note)) {
      cm_end_out_of_memory(run);
    } else {
      cm_calls_schedule(run, call->id, call->arguments);
    }
    return;
  }
  cm_owned error = {NULL, 0};
  if ((!known && !cm_own(run, call->tool_id, &entry->note)) ||
      !cm_refusal_json(run, known ? "ValidationError" : "NotAllowedError", call->tool_id, message, &error)) {
    cm_end_out_of_memory(run);
    return;
  }
  cm_run_emit(run, CM_FRAME_REFUSED, call->id, call->tool, (cm_text){error.data, error.length});
  cm_calls_answer(run, call->id, known ? CM_CALL_INVALID : CM_CALL_NOT_ALLOWED, error, now_ns);
}

static void decide(cm_run *run, const request *call, const cm_buffer *message, uint64_t now_ns) {
  const bool too_large = call->argument_bytes > run->settings.max_argument_bytes;
  const bool cut_for_no_reason = !too_large && call->argument_bytes != call->arguments.length;
  if (call->id != run->call_count + 1 || call->arguments.data == NULL || cut_for_no_reason) {
    cm_end_protocol_broken(run);
  } else if (run->call_count >= run->settings.max_calls) {
    cm_end_past_limit(run, CM_LIMIT_CALLS, 0, call->tool_id);
  } else if (too_large) {
    cm_end_past_limit(run, CM_LIMIT_ARGUMENTS, call->argument_bytes, call->tool_id);
  } else if (call->check != CM_OK) {
    cm_end_unchecked(run, call->check, "the arguments of ", call->tool_id);
  } else {
    record(run, call, message, now_ns);
  }
}

void cm_run_admit_call(cm_run *run, const cm_frame *frame, const cm_engine *engine) {
  request call = {.id = frame->id, .tool = CM_NO_TOOL};
  cm_scratch scratch;
  cm_scratch_init(&scratch, run);

  const char *newline = frame->text.length > 0 ? memchr(frame->text.data, '\n', frame->text.length) : NULL;
  if (newline != NULL) {
    const cm_text name = {frame->text.data, (size_t)(newline - frame->text.data)};
    call.arguments = (cm_text){newline + 1, frame->text.length - name.length - 1};
    call.argument_bytes = cm_frame_value_bytes(frame, call.arguments);
    call.tool = cm_catalog_find(run->catalog, name);
    if (call.tool == CM_NO_TOOL) {
      refuse_unknown(run, name, &call, &scratch.message);
    } else {
      check_arguments(run, &call, engine, &scratch);
    }
  }

  const uint64_t now_ns = cm_run_now(run);
  if (cm_run_enter(run, now_ns)) {
    decide(run, &call, &scratch.message, now_ns);
    cm_run_unlock(run);
  }
  cm_scratch_clear(&scratch);
}
