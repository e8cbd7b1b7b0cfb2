#include "report.h"

#include "base/hash.h"
#include "ending.h"
#include "json/json.h"
#include "logs.h"
#include "record/show.h"
#include "tally.h"

#define MAX_QUOTED_ERROR_BYTES 300
#define MAX_KINDS 3
#define MAX_KIND_BYTES 120
#define KIND_LETTERS 24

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

/* Failures whose messages begin with the same words, whatever their numbers, are of one kind. */
static uint64_t kind_of(const cm_call *call, cm_buffer *scratch) {
  scratch->length = 0;
  add_failure(scratch, call);
  uint64_t kind = call->effect == CM_EFFECT_UNKNOWN;
  for (size_t at = 0, letters = 0; at < scratch->length && letters < KIND_LETTERS; at++) {
    if ((unsigned char)scratch->data[at] < 'A') continue;
    kind = cm_hash_mix(kind) + (unsigned char)scratch->data[at];
    letters++;
  }
  return kind;
}

typedef struct failures {
  struct {
    uint64_t kind;
    const cm_call *first;
    uint64_t count;
  } of[MAX_KINDS];
  size_t kinds;
  uint64_t others, unknown, calls;
} failures;

static failures sort_failures(cm_run *run, cm_text tool_id) {
  failures all = {.kinds = 0};
  cm_buffer scratch = {.allocator = run->allocator};
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (!cm_text_equal(tool_id, call->tool_id)) continue;
    all.calls++;
    if (!each_failed(run, call)) continue;
    all.unknown += call->write && call->effect == CM_EFFECT_UNKNOWN;
    const uint64_t kind = kind_of(call, &scratch);
    size_t at = 0;
    while (at < all.kinds && all.of[at].kind != kind) at++;
    if (at == MAX_KINDS) {
      all.others++;
    } else if (all.of[at].count++ == 0) {
      all.of[at].kind = kind;
      all.of[all.kinds++].first = call;
    }
  }
  cm_end_if_failed(run, &scratch);
  return all;
}

void cm_warn_of_caught_failures(cm_run *run) {
  cm_tallies tallies;
  cm_tally(run, false, each_failed, &tallies);
  for (size_t at = 0; at < tallies.count; at++) {
    const cm_text tool_id = tallies.of[at].first->tool_id;
    const failures all = sort_failures(run, tool_id);
    cm_buffer warning = {.allocator = run->allocator};
    cm_buffer_add_integer(&warning, tallies.of[at].amount);
    cm_add_member(&warning, " of ", all.calls);
    cm_buffer_add_string(&warning, all.calls == 1 ? " call of " : " calls of ");
    cm_buffer_add(&warning, tool_id);
    cm_buffer_add_string(&warning, " failed, and the program went on");
    if (all.unknown > 0) cm_add_member(&warning, "; ", all.unknown);
    cm_buffer_add_string(&warning, all.unknown > 0 ? " may have taken effect." : ".");
    for (size_t kind = 0; kind < all.kinds; kind++) {
      if (all.kinds > 1) cm_add_member(&warning, "\n", all.of[kind].count);
      cm_buffer_add_string(&warning, all.kinds > 1 ? " like: " : " The first error: ");
      const size_t start = warning.length;
      add_failure(&warning, all.of[kind].first);
      if (all.kinds > 1 && !warning.failed)
        warning.length =
            start +
            cm_text_prefix((cm_text){warning.data + start, warning.length - start}, MAX_KIND_BYTES).length;
    }
    if (all.others > 0) cm_add_member(&warning, "\nOther errors: ", all.others);
    cm_logs_warn_with(run, &warning);
  }
}
