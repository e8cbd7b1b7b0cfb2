/* The verdict on a call from the guest: allowed, within its size, and valid. */
#include <string.h>

#include "catalog/nearest.h"
#include "state.h"

#define MAX_UNKNOWN_NAME_BYTES 120

static cm_text without_prefix(cm_text name) {
  const cm_text prefix = cm_text_of(CM_FUNCTION_PREFIX);
  if (name.length <= prefix.length || !cm_text_starts_with(name, prefix)) return name;
  return (cm_text){name.data + prefix.length, name.length - prefix.length};
}

static void pass_on(cm_gate *gate, uint32_t turn, uint32_t found, cm_text text, const cm_buffer *complaint,
                    bool is_final) {
  uint32_t *called =
      cm_grow(gate->carrier.allocator, gate->called, gate->call_count, &gate->call_capacity, sizeof *called);
  if (called != NULL) gate->called = called;
  if (called == NULL || complaint->failed) {
    cm_gate_end_unchecked(gate, CM_NOMEM, "a call", cm_text_of(""));
    return;
  }
  called[gate->call_count++] = found;
  if (complaint->length > 0)
    cm_gate_emit(gate, CM_FRAME_GATE_COMPLAINT, 0, is_final, cm_buffer_text(complaint));
  cm_gate_emit(gate, CM_FRAME_GATE_CALL, turn, found, text);
}

static void refuse_unknown(cm_gate *gate, uint32_t turn, cm_text name, cm_buffer *message) {
  cm_checks_admit_values(gate->checks, CM_NO_TOOL, message);
  name = cm_text_prefix(name, MAX_UNKNOWN_NAME_BYTES);
  cm_buffer_add(message, name);
  cm_buffer_add_string(message, " is not defined: no such tool is available or allowed here.");
  if (!cm_add_suggestion(message, gate->catalog, name)) cm_add_tool_list(message, gate->catalog);
  pass_on(gate, turn, CM_NO_TOOL, without_prefix(name), message, true);
}

/* A tool's own validator may overrule the schema, but not the checks: it would just drop a misspelt key. */
static void judge(cm_gate *gate, uint32_t turn, uint32_t found, cm_text arguments,
                  const cm_scratch *scratch) {
  const uint32_t index = found & ~CM_RAW;
  const cm_tool *tool = cm_catalog_tool(gate->catalog, index);
  const bool may_run = scratch->message.length == 0 || tool->has_own_validator;
  cm_buffer finding = {.allocator = gate->carrier.allocator};
  if (!cm_checks_admit_values(gate->checks, index, &finding) ||
      (may_run && !cm_checks_admit(gate->checks, index, arguments, scratch->value, &finding))) {
    pass_on(gate, turn, found, arguments, &finding, true);
  } else {
    if (finding.length > 0 && !finding.failed)
      cm_gate_emit(gate, CM_FRAME_GUEST_WARN, 0, 0, cm_buffer_text(&finding));
    pass_on(gate, turn, found, arguments, &scratch->message, false);
  }
  cm_buffer_clear(&finding);
}

static void check_arguments(cm_gate *gate, const cm_frame *frame, uint32_t found, cm_text arguments,
                            const cm_engine *engine, cm_scratch *scratch) {
  const cm_tool *tool = cm_catalog_tool(gate->catalog, found & ~CM_RAW);
  const size_t bytes = cm_frame_value_bytes(frame, arguments);
  if (bytes > gate->settings.max_argument_bytes) {
    cm_gate_pass_limit(gate, CM_LIMIT_ARGUMENTS, bytes, tool->id);
    return;
  }
  const cm_status status =
      bytes != arguments.length ? CM_INVALID
      : tool->input != NULL
          ? cm_gate_validate(gate, tool, tool->input, arguments, ": ", engine, scratch)
          : cm_json_check(arguments, (size_t)gate->settings.max_depth, &scratch->arena, &scratch->message);
  if (status == CM_OK) {
    judge(gate, frame->id, found, arguments, scratch);
  } else {
    cm_gate_end_unchecked(gate, status, "the arguments of ", tool->id);
  }
}

void cm_gate_admit_call(cm_gate *gate, const cm_frame *frame, const cm_engine *engine) {
  const char *newline = frame->text.length > 0 ? memchr(frame->text.data, '\n', frame->text.length) : NULL;
  if (newline == NULL) {
    cm_gate_stop(gate, CM_STOP_ENGINE, cm_text_of(CM_BROKEN_PROTOCOL));
    return;
  }
  const cm_text name = {frame->text.data, (size_t)(newline - frame->text.data)};
  const uint32_t found = cm_catalog_find(gate->catalog, name);
  cm_scratch scratch;
  cm_scratch_init(&scratch, gate);
  if (gate->call_count >= gate->settings.max_calls) {
    /* The run counts them too. But a flood must end here, also while the host is not reading. */
    cm_gate_report_findings(gate);
    cm_gate_pass_limit(
        gate, CM_LIMIT_CALLS, 0,
        found == CM_NO_TOOL ? without_prefix(name) : cm_catalog_tool(gate->catalog, found & ~CM_RAW)->id);
  } else if (found == CM_NO_TOOL) {
    refuse_unknown(gate, frame->id, name, &scratch.message);
  } else {
    check_arguments(gate, frame, found, (cm_text){newline + 1, frame->text.length - name.length - 1}, engine,
                    &scratch);
  }
  cm_scratch_clear(&scratch);
}
