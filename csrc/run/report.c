/* The two accounts of a run's calls: each one for the trace, and counts for the model. */
#include "state.h"

#define MAX_COUNTED_KINDS 50

#define CM_CALL_TEXT(name, text) text,
static const char *const STATUS_NAMES[] = {CM_CALL_STATUSES(CM_CALL_TEXT)};
#undef CM_CALL_TEXT

static void add_number(cm_buffer *out, const char *key, uint64_t value) {
  cm_buffer_add_string(out, key);
  cm_buffer_add_integer(out, value);
}

static void add_milliseconds(cm_buffer *out, const char *key, uint64_t span_ns) {
  add_number(out, key, span_ns / 1000);
  cm_buffer_add_string(out, "e-3");
}

static void open_call(cm_buffer *out, const cm_run *run, const cm_call *call, bool first) {
  cm_buffer_add_string(out, first ? "{\"tool\":" : ",{\"tool\":");
  cm_buffer_add_quoted(out, cm_call_tool_id(run, call));
  cm_buffer_add_string(out, ",\"status\":");
  cm_buffer_add_quoted(out, cm_text_of(STATUS_NAMES[call->status]));
}

void cm_add_trace(cm_buffer *out, const cm_run *run, uint64_t now_ns) {
  add_milliseconds(out, "{\"durationMs\":", now_ns - run->start_ns);
  cm_buffer_add_string(out, ",\"calls\":[");
  for (uint32_t id = 1; id <= run->call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    const uint64_t end_ns = call->status == CM_CALL_ABORTED ? now_ns : call->end_ns;
    open_call(out, run, call, id == 1);
    add_number(out, ",\"id\":", id);
    add_milliseconds(out, ",\"startMs\":", call->start_ns - run->start_ns);
    add_milliseconds(out, ",\"durationMs\":", end_ns > call->start_ns ? end_ns - call->start_ns : 0);
    add_number(out, ",\"argumentBytes\":", call->argument_bytes);
    add_number(out, ",\"resultBytes\":", call->result_bytes);
    cm_buffer_add_string(out, "}");
  }
  cm_buffer_add_string(out, "]}");
}

static bool same_kind(const cm_run *run, const cm_call *a, const cm_call *b) {
  return a->tool == b->tool && a->status == b->status &&
         (a->tool != CM_NO_TOOL || cm_text_equal(cm_call_tool_id(run, a), cm_call_tool_id(run, b)));
}

bool cm_add_call_counts(cm_buffer *out, const cm_run *run) {
  struct {
    const cm_call *example;
    uint32_t count;
  } kinds[MAX_COUNTED_KINDS];
  size_t kind_count = 0;
  bool complete = true;
  for (uint32_t id = 1; id <= run->call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    size_t kind = 0;
    while (kind < kind_count && !same_kind(run, kinds[kind].example, call)) kind++;
    if (kind == MAX_COUNTED_KINDS) {
      complete = false;
    } else if (kind == kind_count) {
      kinds[kind].example = call;
      kinds[kind_count++].count = 1;
    } else {
      kinds[kind].count++;
    }
  }
  cm_buffer_add_string(out, "[");
  for (size_t kind = 0; kind < kind_count; kind++) {
    open_call(out, run, kinds[kind].example, kind == 0);
    add_number(out, ",\"count\":", kinds[kind].count);
    cm_buffer_add_string(out, "}");
  }
  cm_buffer_add_string(out, "]");
  return complete;
}
