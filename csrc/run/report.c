#include "report.h"

#include "json/json.h"
#include "logs.h"
#include "record/show.h"
#include "tally.h"

#define MAX_QUOTED_ERROR_BYTES 300

static void open_with_status(cm_buffer *out, const cm_call *call) {
  cm_open_call(out, call->tool_id);
  cm_buffer_add_string(out, ",\"status\":");
  cm_buffer_add_quoted(out, cm_status_name(cm_call_status_seen(call)));
}

void cm_add_trace(cm_buffer *out, const cm_run *run) {
  cm_add_milliseconds(out, "{\"durationMs\":", run->clock.now_ns);
  cm_buffer_add_string(out, ",\"calls\":[");
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    open_with_status(out, call);
    cm_add_member(out, ",\"id\":", id);
    cm_add_milliseconds(out, ",\"startMs\":", call->start_ns);
    cm_add_milliseconds(
        out, ",\"durationMs\":", call->status == CM_CALL_SKIPPED ? 0 : cm_call_duration_ns(run, call));
    cm_add_member(out, ",\"argumentBytes\":", call->argument_bytes);
    cm_add_member(out, ",\"resultBytes\":", call->result_bytes);
    cm_buffer_add_string(out, "}");
  }
  cm_buffer_add_string(out, "]}");
}

static uint64_t each(const cm_run *run, const cm_call *call) {
  (void)run;
  (void)call;
  return 1;
}

static uint64_t each_answered(const cm_run *run, const cm_call *call) {
  (void)run;
  return call->state == CM_STATE_ANSWERED;
}

void cm_add_call_counts(cm_buffer *out, const cm_run *run, bool only_answered) {
  cm_tallies tallies;
  cm_tally(run, true, only_answered ? each_answered : each, &tallies);
  cm_buffer_add_string(out, ",\"calls\":[");
  for (size_t at = 0; at < tallies.count; at++) {
    open_with_status(out, tallies.of[at].first);
    cm_add_member(out, ",\"count\":", tallies.of[at].amount);
    cm_buffer_add_string(out, "}");
  }
  cm_buffer_add_string(out, "]");
}

void cm_warn_of_uncounted_calls(cm_run *run) {
  cm_tallies tallies;
  cm_tally(run, true, each, &tallies);
  if (tallies.overflowed)
    cm_logs_warn(run, cm_text_of("The program called more tools than `calls` can list."));
}

static uint64_t each_skipped(const cm_run *run, const cm_call *call) {
  (void)run;
  return call->was_skipped && (call->effect == CM_EFFECT_DONE || call->status == CM_CALL_OK);
}

void cm_add_skipped_counts(cm_buffer *out, const cm_run *run) {
  cm_tallies tallies;
  cm_tally(run, false, each_skipped, &tallies);
  if (tallies.count == 0 && run->record.attempt <= 1) return;
  cm_buffer_add_string(out, ",\"replayed\":[");
  for (size_t at = 0; at < tallies.count; at++) {
    cm_open_call(out, tallies.of[at].first->tool_id);
    cm_add_member(out, ",\"count\":", tallies.of[at].amount);
    cm_buffer_add_string(out, "}");
  }
  cm_buffer_add_string(out, "]");
}

static uint64_t each_failed(const cm_run *run, const cm_call *call) {
  const cm_tool *tool = cm_run_tool(run, call);
  if (tool != NULL && tool->builtin && !call->write) return 0;
  return cm_call_status_seen(call) != CM_CALL_OK ||
         (call->write && !call->was_skipped && call->effect != CM_EFFECT_DONE);
}

bool cm_has_failed_calls(const cm_run *run) {
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    if (each_failed(run, cm_run_call(run, id))) return true;
  }
  return false;
}

static void add_failure(cm_buffer *out, const cm_call *call) {
  if (cm_call_status_seen(call) == CM_CALL_OK) {
    cm_json_add_shortened(out, cm_owned_text(call->reply), MAX_QUOTED_ERROR_BYTES);
  } else {
    cm_add_error_message(out, cm_owned_text(cm_call_rejects(call) ? call->reply : call->work.complaint),
                         MAX_QUOTED_ERROR_BYTES);
  }
}

void cm_warn_of_caught_failures(cm_run *run) {
  cm_tallies tallies;
  cm_tally(run, false, each_failed, &tallies);
  for (size_t at = 0; at < tallies.count; at++) {
    const cm_call *first = tallies.of[at].first;
    uint64_t total = 0;
    uint64_t unknown = 0;
    for (uint32_t id = 1; id <= run->record.call_count; id++) {
      const cm_call *call = cm_run_call(run, id);
      if (!cm_text_equal(first->tool_id, call->tool_id)) continue;
      total++;
      unknown += call->write && call->effect == CM_EFFECT_UNKNOWN;
    }
    cm_buffer warning = {.allocator = run->allocator};
    cm_buffer_add_integer(&warning, tallies.of[at].amount);
    cm_add_member(&warning, " of ", total);
    cm_buffer_add_string(&warning, total == 1 ? " call of " : " calls of ");
    cm_buffer_add(&warning, first->tool_id);
    cm_buffer_add_string(&warning, " failed, and the program went on");
    if (unknown > 0) cm_add_member(&warning, "; ", unknown);
    cm_buffer_add_string(&warning,
                         unknown > 0 ? " may have taken effect. The first error: " : ". The first error: ");
    add_failure(&warning, first);
    cm_logs_warn_with(run, &warning);
  }
}
