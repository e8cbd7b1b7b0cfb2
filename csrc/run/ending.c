#include "ending.h"

#include "record/show.h"

/* False when the ending has been decided already. */
static bool decide(cm_run *run, cm_end end) {
  if (!cm_run_is_running(run)) return false;
  run->stage = CM_STAGE_CLOSING;
  run->closing.end = end;
  return true;
}

void cm_end_in_success(cm_run *run, cm_text result) {
  if (decide(run, CM_END_SUCCESS)) cm_buffer_add(&run->closing.value, result);
}

void cm_end_in_error(cm_run *run, cm_text error) {
  if (decide(run, CM_END_FAILURE)) cm_buffer_add(&run->closing.value, error);
}

void cm_end_in_message(cm_run *run, const char *name, cm_buffer *message) {
  if (decide(run, CM_END_FAILURE)) {
    cm_open_error(&run->closing.value, cm_text_of(name), cm_buffer_text(message));
    cm_buffer_add_string(&run->closing.value, "}");
  }
  cm_end_if_failed(run, message);
}

void cm_end_in_stop(cm_run *run, uint32_t stop, cm_text cause) {
  if (decide(run, CM_END_FAILURE)) cm_add_stop_error(&run->closing.value, &run->settings, stop, cause);
}

void cm_end_at_limit(cm_run *run, cm_limit limit, uint64_t amount, cm_text subject) {
  if (decide(run, CM_END_FAILURE))
    cm_add_limit_error(&run->closing.value, &run->settings, limit, amount, subject);
}

void cm_end_in_pause(cm_run *run) {
  if (!decide(run, CM_END_PAUSE)) return;
  run->record.shows_plan = cm_run_has(run, CM_HOLDS_WRITES);
  cm_buffer *error = &run->closing.value;
  const uint32_t count = run->calls.pending_count + run->preview.pending_count;
  cm_add_member(error, "{\"name\":\"Paused\",\"message\":\"The run is paused: ", count);
  cm_buffer_add_string(error, count == 1 ? " call waits" : " calls wait");
  cm_buffer_add_string(
      error, " for a person's approval. It goes on after that, so do not send the program again.\"}");
}

void cm_end_in_interruption(cm_run *run, cm_text cause) {
  if (decide(run, CM_END_INTERRUPTION))
    cm_add_stop_error(&run->closing.value, &run->settings, CM_STOP_ABORT, cause);
}

void cm_end_in_broken_protocol(cm_run *run) {
  cm_end_in_stop(run, CM_STOP_ENGINE, cm_text_of(CM_BROKEN_PROTOCOL));
}

void cm_end_out_of_memory(cm_run *run) {
  decide(run, CM_END_FAILURE);
  run->closing.end = CM_END_FAILURE;
  run->closing.value.failed = true;
}

void cm_end_if_failed(cm_run *run, cm_buffer *buffer) {
  if (buffer->failed) cm_end_out_of_memory(run);
  cm_buffer_clear(buffer);
}
