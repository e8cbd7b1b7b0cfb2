/* Ends a run: decides how, and writes its trace and its outcome as JSON, once. */
#include "state.h"

static const char OUT_OF_MEMORY[] = "{\"success\":false,\"error\":" CM_OUT_OF_MEMORY_ERROR ",\"logs\":[]}";

/* False when the ending has been decided already. */
static bool decide(cm_run *run, cm_stop stop) {
  if (run->stage != CM_STAGE_RUNNING) return false;
  run->stage = CM_STAGE_CLOSING;
  run->stop = stop;
  return true;
}

void cm_run_succeed(cm_run *run, cm_text result) {
  if (!decide(run, CM_STOP_NONE)) return;
  run->succeeded = true;
  cm_buffer_add(&run->ending, result);
}

void cm_run_fail(cm_run *run, cm_stop stop, cm_text error) {
  if (decide(run, stop)) cm_buffer_add(&run->ending, error);
}

void cm_run_stop(cm_run *run, uint32_t stop, cm_text cause) {
  if (decide(run, CM_STOP_ENGINE)) run->stop = cm_add_stop_error(&run->ending, &run->settings, stop, cause);
}

void cm_run_pass_limit(cm_run *run, cm_limit limit, uint64_t amount, cm_text subject) {
  if (decide(run, CM_STOP_LIMIT)) cm_add_limit_error(&run->ending, &run->settings, limit, amount, subject);
}

void cm_run_pause(cm_run *run) {
  if (!decide(run, CM_STOP_NONE)) return;
  run->paused = true;
  cm_add_member(&run->ending, "{\"name\":\"Paused\",\"message\":\"The run is paused: ", run->pending_count);
  cm_buffer_add_string(&run->ending, run->pending_count == 1 ? " call waits" : " calls wait");
  cm_buffer_add_string(
      &run->ending, " for a person's approval. It goes on after that, so do not send the program again.\"}");
}

void cm_run_out_of_memory(cm_run *run) {
  decide(run, CM_STOP_ENGINE);
  run->ending.failed = true;
}

void cm_run_protocol_broken(cm_run *run) { cm_run_stop(run, CM_STOP_ENGINE, cm_text_of(CM_BROKEN_PROTOCOL)); }

static void report_unfinished(cm_run *run) {
  const cm_text cut_short = cm_text_of("{\"name\":\"AbortError\",\"message\":\"the run ended first\"}");
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (call->phase == CM_PHASE_ANSWERED || call->phase == CM_PHASE_RECORDED) continue;
    if (call->phase == CM_PHASE_QUEUED) {
      cm_calls_identify(run, id);
      cm_run_emit(run, CM_FRAME_RUN_SKIPPED, id, call->tool, cm_owned_text(call->arguments));
    }
    cm_run_emit(run, CM_FRAME_RUN_SETTLED, id, call->status,
                run->paused ? cm_buffer_text(&run->ending) : cut_short);
  }
}

static void report_trace(cm_run *run) {
  cm_buffer trace = {.allocator = run->allocator};
  cm_add_trace(&trace, run);
  if (trace.failed) {
    cm_run_out_of_memory(run);
  } else {
    cm_run_emit(run, CM_FRAME_RUN_TRACE, 0, 0, cm_buffer_text(&trace));
  }
  cm_buffer_clear(&trace);
}

static bool has_unanswered_calls(const cm_run *run) {
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    if (cm_run_call(run, id)->phase != CM_PHASE_ANSWERED) return true;
  }
  return false;
}

static void write_outcome(cm_buffer *out, cm_run *run) {
  if (!run->succeeded) {
    cm_buffer_add_string(out, "{\"success\":false,\"error\":");
    cm_buffer_add(out, cm_buffer_text(&run->ending));
    if (!run->paused) cm_add_call_counts(out, run);
    if (!run->paused) cm_add_writes(out, run);
  } else {
    cm_buffer_add_string(out, run->ending.length > 0 ? "{\"success\":true,\"result\":" : "{\"success\":true");
    cm_buffer_add(out, cm_buffer_text(&run->ending));
    cm_warn_of_caught_failures(run);
    if (run->ending.length == 0 && run->logs.count == 0 && !run->logs.full) {
      cm_logs_warn(
          run, cm_text_of("The program returned nothing and logged nothing. End it with `return <answer>`."));
    }
  }
  if (!run->paused) cm_retry_report(out, run);
  cm_logs_write(out, &run->logs);
  cm_buffer_add_string(out, "}");
}

/* A write between two attempts gets no further one. The host tells of RETRY once any may have taken effect.
 */
static bool has_writes_in_flight(cm_run *run) {
  bool found = false;
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    cm_call *call = cm_run_call(run, id);
    if (call->intent != CM_INTENT_NONE && call->phase < CM_PHASE_STARTED) cm_journal_mark(run, id);
    if (!call->write || call->phase != CM_PHASE_STARTED || call->written_off) continue;
    call->written_off = call->wait != CM_WAIT_NONE && call->wait != CM_WAIT_PERSON;
    found |= !call->written_off;
    if ((call->wait != CM_WAIT_RATE && call->wait != CM_WAIT_CONCURRENCY) || call->repeats) continue;
    call->effect = CM_EFFECT_FAILED;
    cm_journal_mark(run, id);
  }
  return found;
}

void cm_run_close(cm_run *run, bool at_once) {
  if (run->succeeded && has_unanswered_calls(run)) {
    /* Our guests wait for every call, so this is a sandbox that does not keep to that. */
    run->succeeded = false;
    run->ending.length = 0;
    run->stop = cm_add_stop_error(&run->ending, &run->settings, CM_STOP_ENGINE,
                                  cm_text_of("it gave a result while calls were unfinished"));
  }
  if (!run->released) cm_run_signal(run, CM_FRAME_RUN_RELEASE, 0, run->stop);
  run->released = true;
  if (run->backlogged) cm_run_signal(run, CM_FRAME_RUN_BACKLOG, 0, 0);
  run->backlogged = false;
  /* With a store they get the rest of the timeout, so that a retry knows how they ended. */
  if (has_writes_in_flight(run) && cm_run_has(run, CM_DURABLE) && !at_once) return;

  run->logs.warnings_of_program = run->logs.warning_count;
  if (cm_run_has(run, CM_REPORTS_EVENTS)) report_unfinished(run);
  if (cm_run_has(run, CM_REPORTS_TRACE)) report_trace(run);
  cm_buffer outcome = {.allocator = run->allocator};
  write_outcome(&outcome, run);
  run->stage = CM_STAGE_ENDED;
  if (outcome.failed || run->ending.failed) {
    cm_run_emit(run, CM_FRAME_RUN_DONE, 0, CM_STOP_ENGINE, cm_text_of(OUT_OF_MEMORY));
  } else {
    cm_run_emit(run, CM_FRAME_RUN_DONE, run->paused, run->stop, cm_buffer_text(&outcome));
  }
  cm_buffer_clear(&outcome);
}
