/* Views of the record: each call for the trace, and counts for the model. */
#include "state.h"

#define MAX_QUOTED_ERROR_BYTES 300

#define CM_CALL_TEXT(name, text) text,
static const char *const STATUS_NAMES[] = {CM_CALL_STATUSES(CM_CALL_TEXT)};
#undef CM_CALL_TEXT

void cm_add_member(cm_buffer *out, const char *key, uint64_t value) {
  cm_buffer_add_string(out, key);
  cm_buffer_add_integer(out, value);
}

void cm_add_milliseconds(cm_buffer *out, const char *key, uint64_t span_ns) {
  cm_add_member(out, key, span_ns / 1000);
  cm_buffer_add_string(out, "e-3");
}

void cm_open_call(cm_buffer *out, cm_text tool_id) {
  const bool first = out->length == 0 || out->data[out->length - 1] == '[';
  cm_buffer_add_string(out, first ? "{\"tool\":" : ",{\"tool\":");
  cm_buffer_add_quoted(out, tool_id);
}

static void open_with_status(cm_buffer *out, const cm_run *run, const cm_call *call) {
  cm_open_call(out, cm_call_tool_id(run, call));
  cm_buffer_add_string(out, ",\"status\":");
  cm_buffer_add_quoted(out, cm_text_of(STATUS_NAMES[call->status]));
}

uint64_t cm_call_duration_ns(const cm_run *run, const cm_call *call) {
  const uint64_t end_ns = cm_call_is_with_host(call) ? run->clock.now_ns : call->end_ns;
  return end_ns > call->start_ns ? end_ns - call->start_ns : 0;
}

void cm_add_trace(cm_buffer *out, const cm_run *run) {
  cm_add_milliseconds(out, "{\"durationMs\":", run->clock.now_ns);
  cm_buffer_add_string(out, ",\"calls\":[");
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    open_with_status(out, run, call);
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

static bool same_tool(const cm_run *run, const cm_call *a, const cm_call *b) {
  if (a->tool != CM_NO_TOOL && b->tool != CM_NO_TOOL) return a->tool == b->tool;
  return cm_text_equal(cm_call_tool_id(run, a), cm_call_tool_id(run, b));
}

void cm_tally(const cm_run *run, bool by_status, uint64_t (*weigh)(const cm_run *, const cm_call *),
              cm_tallies *tallies) {
  tallies->count = 0;
  tallies->overflowed = false;
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    const uint64_t weight = weigh(run, call);
    if (weight == 0) continue;
    size_t at = 0;
    while (at < tallies->count && !(same_tool(run, tallies->of[at].first, call) &&
                                    (!by_status || tallies->of[at].first->status == call->status)))
      at++;
    if (at == CM_MAX_TALLIES) {
      tallies->overflowed = true;
    } else if (at == tallies->count) {
      tallies->of[at].first = call;
      tallies->of[tallies->count++].amount = weight;
    } else {
      tallies->of[at].amount += weight;
    }
  }
}

static uint64_t each(const cm_run *run, const cm_call *call) {
  (void)run;
  (void)call;
  return 1;
}

void cm_add_call_counts(cm_buffer *out, cm_run *run) {
  cm_tallies tallies;
  cm_tally(run, true, each, &tallies);
  cm_buffer_add_string(out, ",\"calls\":[");
  for (size_t at = 0; at < tallies.count; at++) {
    open_with_status(out, run, tallies.of[at].first);
    cm_add_member(out, ",\"count\":", tallies.of[at].amount);
    cm_buffer_add_string(out, "}");
  }
  cm_buffer_add_string(out, "]");
  if (tallies.overflowed)
    cm_logs_warn(run, cm_text_of("The program called more tools than `calls` can list."));
}

static uint64_t each_failed(const cm_run *run, const cm_call *call) {
  return call->status != CM_CALL_OK &&
         (call->tool == CM_NO_TOOL || !cm_catalog_tool(run->catalog, call->tool)->builtin);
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
      total += same_tool(run, first, call);
      unknown += same_tool(run, first, call) && call->write && call->effect == CM_EFFECT_UNKNOWN;
    }
    cm_buffer warning = {.allocator = run->allocator};
    cm_buffer_add_integer(&warning, tallies.of[at].amount);
    cm_add_member(&warning, " of ", total);
    cm_buffer_add_string(&warning, total == 1 ? " call of " : " calls of ");
    cm_buffer_add(&warning, cm_call_tool_id(run, first));
    cm_buffer_add_string(&warning, " failed, and the program went on");
    if (unknown > 0) cm_add_member(&warning, "; ", unknown);
    cm_buffer_add_string(&warning,
                         unknown > 0 ? " may have taken effect. The first error: " : ". The first error: ");
    cm_add_error_message(&warning, cm_owned_text(first->rejects ? first->reply : first->complaint),
                         MAX_QUOTED_ERROR_BYTES);
    if (warning.failed) cm_run_out_of_memory(run);
    cm_logs_warn(run, cm_buffer_text(&warning));
    cm_buffer_clear(&warning);
  }
}
