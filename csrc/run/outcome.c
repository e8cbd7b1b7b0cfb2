#include "outcome.h"

#include "advice.h"
#include "commits.h"
#include "job.h"
#include "json/json.h"
#include "json/json_slice.h"
#include "logs.h"
#include "progress.h"
#include "record/show.h"
#include "report.h"
#include "snippet.h"
#include "writes.h"

#define MAX_SUMMARY_ERROR_BYTES 300

static const char OUT_OF_MEMORY[] = "{\"success\":false,\"error\":" CM_OUT_OF_MEMORY_ERROR ",\"logs\":[]}";

static bool has_written(const cm_run *run) {
  const cm_write_counts counts = cm_count_writes(run);
  return run->judging.has_earlier_writes || counts.done + counts.failed + counts.unknown > 0;
}

bool cm_outcome_is_unfinished(const cm_run *run) {
  if (run->judging.ledger == NULL || !has_written(run)) return false;
  return run->closing.end != CM_END_SUCCESS || cm_has_failed_calls(run);
}

cm_text cm_outcome_error(const cm_run *run) {
  if (run->closing.value.failed) return cm_text_of(CM_OUT_OF_MEMORY_ERROR);
  return run->closing.end == CM_END_SUCCESS ? cm_text_of("") : cm_buffer_text(&run->closing.value);
}

/* By which the run can be resumed or retried. Empty if it cannot be. */
static cm_text run_id_of(const cm_run *run) {
  const bool is_sequel = run->past.last_run_id.length > 0;
  /* A retry that its journal may never hear of is no run to go on from, and the one before it still is. */
  const bool is_unheard_of =
      cm_commits_leave_untouched(run) || (run->closing.is_unsaved && run->commits.durable_chunks == 0);
  if (is_sequel && is_unheard_of) return cm_owned_text(run->past.last_run_id);
  const bool is_kept = run->commits.is_wanted || cm_outcome_is_unfinished(run);
  return is_kept ? cm_owned_text(run->record.run_id) : cm_text_of("");
}

/* The gate may be in another process, and what it sent must not damage the journal. */
static bool is_json(const cm_run *run, cm_text text) {
  cm_buffer problem = {.allocator = run->allocator};
  cm_arena arena;
  cm_arena_init(&arena, run->allocator, SIZE_MAX, NULL, 0);
  const cm_status status = cm_json_check(text, CM_JSON_MAX_DEPTH, &arena, &problem);
  cm_arena_clear(&arena);
  cm_buffer_clear(&problem);
  return status != CM_INVALID;
}

/* They help where the program has failed, or the checks have warned. */
static void add_shapes(cm_buffer *out, const cm_run *run) {
  const cm_text report = cm_owned_text(run->guest.shapes);
  const bool has_failed = run->closing.end != CM_END_SUCCESS && run->closing.end != CM_END_PAUSE;
  if (!has_failed && (run->record.warning_count == 0 || !cm_json_slice_is(report, "warned", "true"))) return;
  const cm_text shown = cm_json_slice(report, "shown");
  if (shown.length == 0 || shown.data[0] != '{' || !is_json(run, shown)) return;
  cm_text rest = shown;
  for (cm_text name, type; cm_json_take_item(&rest, &name, &type);) {
    if (type.data[0] != '"') return;
  }
  cm_buffer_add_string(out, ",\"shapes\":");
  cm_buffer_add(out, shown);
}

static void add_success(cm_buffer *out, const cm_run *run) {
  const cm_text result = cm_buffer_text(&run->closing.value);
  cm_buffer_add_string(out, result.length > 0 ? "{\"success\":true,\"result\":" : "{\"success\":true");
  if (!run->judging.is_open || !cm_ledger_translate(run->judging.ledger, result, out))
    cm_buffer_add(out, result);
}

static void write_outcome(cm_buffer *out, const cm_run *run) {
  const cm_end end = run->closing.end;
  const cm_text run_id = run_id_of(run);
  const bool shows_work = end != CM_END_PAUSE && !run->replay.is_loading;
  const cm_write_counts writes = cm_count_writes(run);
  if (end == CM_END_SUCCESS) {
    add_success(out, run);
  } else {
    cm_buffer_add_string(out, "{\"success\":false,\"error\":");
    cm_add_error_with_snippet(out, cm_buffer_text(&run->closing.value), cm_owned_text(run->program));
  }
  if (run_id.length > 0) {
    cm_buffer_add_string(out, ",\"runId\":");
    cm_buffer_add_quoted(out, run_id);
  }
  if (end == CM_END_PAUSE) cm_add_pending(out, &run->record, cm_run_journal_id(run), false);
  if (shows_work && end != CM_END_SUCCESS) cm_add_call_counts(out, run, false);
  if (shows_work && (end != CM_END_SUCCESS || writes.failed + writes.unknown > 0))
    cm_add_writes(out, run, false);
  if (shows_work) cm_add_skipped_counts(out, run);
  cm_buffer advice = {.allocator = run->allocator};
  const bool could_repeat = run->judging.has_earlier_writes || writes.done + writes.unknown > 0;
  if (shows_work && could_repeat && !run->closing.is_repeat && cm_outcome_is_unfinished(run))
    cm_add_advice(&advice, run, run_id);
  cm_logs_write(out, run, cm_buffer_text(&advice));
  add_shapes(out, run);
  cm_buffer_add_string(out, "}");
  out->failed |= advice.failed || run->closing.value.failed;
  cm_buffer_clear(&advice);
}

static void add_last_warnings(cm_run *run) {
  cm_closing *closing = &run->closing;
  closing->has_warned = true;
  if (run->commits.is_wanted && closing->value.length > 0 && !is_json(run, cm_buffer_text(&closing->value))) {
    closing->end = CM_END_FAILURE;
    closing->value.length = 0;
    cm_add_stop_error(&closing->value, &run->settings, CM_STOP_ENGINE, cm_text_of("it sent broken JSON"));
  }
  if (closing->end == CM_END_SUCCESS) {
    cm_warn_of_caught_failures(run);
    cm_warn_of_waived_writes(run);
    if (closing->value.length == 0 && run->logs.count == 0 && !run->logs.full) {
      cm_logs_warn(
          run, cm_text_of("The program returned nothing and logged nothing. End it with `return <answer>`."));
    }
  } else if (closing->end == CM_END_FAILURE) {
    cm_warn_of_uncounted_calls(run);
  }
  if (closing->end <= CM_END_SUCCESS && !closing->is_repeat && !cm_commits_leave_untouched(run))
    cm_warn_of_unmatched_writes(run);
}

static cm_ending ending_of(const cm_run *run) {
  switch (run->closing.end) {
    case CM_END_SUCCESS:
      return cm_outcome_is_unfinished(run) ? CM_ENDING_UNFINISHED : CM_ENDING_FINISHED;
    case CM_END_PAUSE:
      return CM_ENDING_PAUSED;
    case CM_END_INTERRUPTION:
      return cm_run_has(run, CM_HAS_STORE) ? CM_ENDING_NONE : CM_ENDING_FAILED;
    default:
      return CM_ENDING_FAILED;
  }
}

cm_text cm_outcome_conclude(cm_run *run) {
  cm_record *record = &run->record;
  if (record->outcome.length > 0) return cm_owned_text(record->outcome);
  if (!run->closing.has_warned) add_last_warnings(run);
  cm_buffer outcome = {.allocator = run->allocator};
  (cm_job_goes_on(run) ? cm_add_progress : write_outcome)(&outcome, run);
  if (outcome.failed) {
    cm_buffer_clear(&outcome);
    run->closing.end = CM_END_FAILURE;
    run->closing.value.failed = true;
  }
  record->ending = ending_of(run);
  record->outcome = (cm_owned){outcome.data, outcome.length};
  return run->closing.value.failed ? cm_text_of(OUT_OF_MEMORY) : cm_owned_text(record->outcome);
}

void cm_outcome_add_summary(cm_buffer *out, cm_run *run) {
  static const char *const STATUSES[CM_ENDING_COUNT] = {"running", "paused", "failed", "succeeded",
                                                        "succeeded"};
  cm_outcome_conclude(run);
  const bool is_parked = cm_job_goes_on(run) && run->job.is_parked;
  const cm_write_counts writes = cm_count_writes(run);
  cm_buffer_add_string(out, "{\"status\":");
  cm_buffer_add_quoted(out, cm_text_of(is_parked ? "waiting" : STATUSES[run->record.ending]));
  if (is_parked)
    cm_add_member(out, ",\"wakeAt\":", run->clock.origin_ms + run->job.wake_ns / CM_NS_PER_MS + 1);
  cm_buffer_add_string(out, cm_outcome_is_unfinished(run) ? ",\"guards\":true" : ",\"guards\":false");
  cm_add_member(out, ",\"writes\":", writes.done + writes.failed + writes.unknown - writes.skipped);
  if (run->record.ending == CM_ENDING_FAILED || (cm_job_goes_on(run) && !is_parked)) {
    cm_buffer_add_string(out, ",\"error\":");
    cm_add_brief_error(out, cm_outcome_error(run), MAX_SUMMARY_ERROR_BYTES);
  }
  cm_buffer_add_string(out, "}");
}

/* The outcome is written anew. Clears `message`. */
static void replace_error(cm_run *run, cm_text name, cm_buffer *message) {
  cm_buffer error = {.allocator = run->allocator, .failed = message->failed};
  cm_open_error(&error, name, cm_buffer_text(message));
  cm_buffer_add_string(&error, "}");
  cm_buffer_clear(message);
  cm_buffer_clear(&run->closing.value);
  run->closing.value = error;
  run->closing.end = CM_END_FAILURE;
  cm_disown(run->allocator, &run->record.outcome);
}

void cm_outcome_note_saved_result(cm_run *run, cm_text key, cm_text problem) {
  const cm_text error = cm_outcome_error(run);
  if (!cm_json_slice_is(error, "name", "\"LimitError\"")) return;
  cm_buffer message = {.allocator = run->allocator};
  if (problem.length == 0) {
    cm_buffer_add_string(&message, "The result was saved: await loadValue(");
    cm_buffer_add_quoted(&message, key);
    cm_buffer_add_string(&message, ") gives it to another program. ");
  }
  cm_json_add_unquoted(&message, cm_json_slice(error, "message"));
  if (problem.length > 0) {
    cm_buffer_add_string(&message, " (It could not be saved. ");
    cm_buffer_add(&message, problem);
    cm_buffer_add_string(&message, ")");
  }
  replace_error(run, cm_text_of("LimitError"), &message);
}

void cm_outcome_note_unsaved(cm_run *run, cm_text name, cm_text message) {
  /* The wake-up that a stored job always has will recover it. One that was never stored has failed. */
  if (cm_job_goes_on(run) && run->commits.durable_chunks > 0) return;
  if (cm_job_goes_on(run)) run->closing.end = CM_END_FAILURE;
  const bool was_to_pause = run->closing.end == CM_END_PAUSE;
  const cm_text own_name = cm_json_slice(cm_outcome_error(run), "name");
  const bool says_so =
      own_name.length > 2 && cm_text_equal((cm_text){own_name.data + 1, own_name.length - 2}, name);
  cm_buffer told = {.allocator = run->allocator};
  cm_buffer_add_string(&told,
                       was_to_pause ? "The run could not pause. " : "The end of this run was not stored. ");
  cm_buffer_add(&told, message);
  run->closing.is_unsaved = true;
  cm_disown(run->allocator, &run->record.outcome);
  if (was_to_pause) replace_error(run, name, &told);
  if (!was_to_pause && !says_so) cm_logs_remark(run, cm_buffer_text(&told));
  cm_buffer_clear(&told);
}
