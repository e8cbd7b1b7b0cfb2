/* Ends a run: writes its trace and its outcome as JSON, once. */
#include "state.h"

static const char OUT_OF_MEMORY[] =
    "{\"success\":false,\"error\":{\"name\":\"EngineError\",\"message\":\"The host ran out of memory.\"},"
    "\"logs\":[]}";

static void emit_trace(cm_run *run, cm_buffer *outcome) {
  cm_buffer trace;
  cm_buffer_init(&trace, run->carrier.allocator);
  cm_add_trace(&trace, run, cm_run_now(run));
  if (trace.failed) {
    outcome->failed = true;
  } else {
    cm_run_emit(run, CM_FRAME_TRACE, 0, 0, cm_buffer_text(&trace));
  }
  cm_buffer_clear(&trace);
}

/* Closes the object that `outcome` has opened, sends it and frees it. */
static void end(cm_run *run, cm_buffer *outcome, cm_stop stop) {
  const cm_journal *journal = &run->journal;
  cm_buffer_add_string(outcome, ",\"logs\":[");
  cm_buffer_add(outcome, cm_buffer_text(&journal->logs));
  if (journal->warning_count > 0) {
    cm_buffer_add_string(outcome, "],\"warnings\":[");
    cm_buffer_add(outcome, cm_buffer_text(&journal->warnings));
  }
  cm_buffer_add_string(outcome, "]}");

  atomic_store(&run->ended, true);
  if (run->settings.reports & CM_REPORT_TRACE) emit_trace(run, outcome);
  if (outcome->failed || journal->logs.failed || journal->warnings.failed) {
    cm_run_emit(run, CM_FRAME_DONE, 0, CM_STOP_ENGINE, cm_text_of(OUT_OF_MEMORY));
  } else {
    cm_run_emit(run, CM_FRAME_DONE, 0, stop, cm_buffer_text(outcome));
  }
  cm_buffer_clear(outcome);
}

void cm_end_out_of_memory(cm_run *run) {
  end(run, &(cm_buffer){run->carrier.allocator, .failed = true}, CM_STOP_ENGINE);
}

void cm_end_with_result(cm_run *run, cm_text result) {
  cm_buffer outcome;
  cm_buffer_init(&outcome, run->carrier.allocator);
  cm_buffer_add_string(&outcome, "{\"success\":true");
  if (result.length > 0) {
    cm_buffer_add_string(&outcome, ",\"result\":");
    cm_buffer_add(&outcome, result);
  } else if (run->journal.log_lines == 0) {
    cm_journal_warn(
        &run->journal,
        cm_text_of("The program returned nothing and logged nothing. End it with `return <answer>`."));
  }
  end(run, &outcome, CM_STOP_NONE);
}

static void add_position(cm_buffer *outcome, const char *key, uint32_t position) {
  if (position == 0) return;
  cm_buffer_add_string(outcome, key);
  cm_buffer_add_integer(outcome, position);
}

void cm_end_with_failure(cm_run *run, const cm_failure *failure) {
  cm_buffer outcome;
  cm_buffer_init(&outcome, run->carrier.allocator);
  cm_buffer_add_string(&outcome, "{\"success\":false,\"error\":{\"name\":");
  cm_buffer_add_quoted(&outcome, failure->name);
  cm_buffer_add_string(&outcome, ",\"message\":");
  cm_buffer_add_quoted(&outcome, failure->message);
  add_position(&outcome, ",\"line\":", failure->line);
  add_position(&outcome, ",\"column\":", failure->column);
  cm_buffer_add_string(&outcome, "},\"calls\":");
  if (!cm_add_call_counts(&outcome, run)) {
    cm_journal_warn(&run->journal, cm_text_of("The program called more tools than `calls` can list."));
  }
  end(run, &outcome, failure->stop);
}
