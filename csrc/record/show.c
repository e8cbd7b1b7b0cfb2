#include "show.h"

#include "json/json.h"
#include "json/json_slice.h"

/* Of an error's text. Its name and message come first, and the rest is not worth reading. */
#define ERROR_HEAD_BYTES 6144

void cm_add_member(cm_buffer *out, const char *key, uint64_t value) {
  cm_buffer_add_string(out, key);
  cm_buffer_add_integer(out, value);
}

void cm_add_milliseconds(cm_buffer *out, const char *key, uint64_t span_ns) {
  cm_add_member(out, key, span_ns / 1000);
  cm_buffer_add_string(out, "e-3");
}

void cm_add_separator(cm_buffer *out) {
  if (out->length > 0 && out->data[out->length - 1] != '[') cm_buffer_add_string(out, ",");
}

void cm_open_call(cm_buffer *out, cm_text tool_id) {
  cm_add_separator(out);
  cm_buffer_add_string(out, "{\"tool\":");
  cm_buffer_add_quoted(out, tool_id);
}

void cm_add_call_id(cm_buffer *out, const char *key, const cm_call *call, cm_text journal_id) {
  cm_buffer id = {.allocator = out->allocator};
  cm_call_add_id(&id, call, journal_id);
  cm_buffer_add_string(out, key);
  cm_buffer_add_quoted(out, cm_buffer_text(&id));
  out->failed |= id.failed;
  cm_buffer_clear(&id);
}

cm_text cm_effect_name(cm_effect effect) {
  static const char *const NAMES[CM_EFFECT_COUNT] = {"skipped", "unknown", "done", "failed", "failed"};
  return cm_text_of(NAMES[effect]);
}

cm_text cm_status_name(cm_call_status status) {
#define CM_NAME(name, text) text,
  static const char *const NAMES[] = {CM_CALL_STATUSES(CM_NAME)};
#undef CM_NAME
  return cm_text_of(NAMES[status]);
}

static void add_error_part(cm_buffer *out, cm_text error, const char *key, size_t limit, bool quoted) {
  cm_buffer head = {.allocator = out->allocator};
  cm_buffer part = {.allocator = out->allocator};
  cm_json_add_shortened(&head, error, ERROR_HEAD_BYTES);
  cm_json_add_unquoted(&part, cm_json_slice(cm_buffer_text(&head), key));
  if (part.length > limit) {
    part.length = cm_text_prefix(cm_buffer_text(&part), limit).length;
    cm_buffer_add_string(&part, "...");
  }
  (quoted ? cm_buffer_add_quoted : cm_buffer_add)(out, cm_buffer_text(&part));
  out->failed |= head.failed || part.failed;
  cm_buffer_clear(&head);
  cm_buffer_clear(&part);
}

void cm_add_error_message(cm_buffer *out, cm_text error, size_t limit) {
  add_error_part(out, error, "message", limit, false);
}

void cm_add_brief_error(cm_buffer *out, cm_text error, size_t limit) {
  cm_buffer_add_string(out, "{\"name\":");
  add_error_part(out, error, "name", limit, true);
  cm_buffer_add_string(out, ",\"message\":");
  add_error_part(out, error, "message", limit, true);
  cm_buffer_add_string(out, "}");
}

bool cm_is_caveat(cm_owned warning) {
  return cm_text_starts_with(cm_owned_text(warning), cm_text_of(CM_CAVEAT));
}

static void add_plan(cm_buffer *out, const cm_record *record, bool program_waits) {
  cm_buffer_add_string(out, ",\"plan\":{\"caveats\":[");
  if (program_waits) cm_buffer_add_quoted(out, cm_text_of(CM_CAVEAT "the program waits for a decision."));
  for (uint32_t at = 0; at < record->warning_count; at++) {
    if (!cm_is_caveat(record->warnings[at])) continue;
    cm_add_separator(out);
    cm_buffer_add_quoted(out, cm_owned_text(record->warnings[at]));
  }
  cm_buffer_add_string(out, "]}");
}

void cm_add_pending(cm_buffer *out, const cm_record *record, cm_text journal_id, bool numbered) {
  cm_buffer_add_string(out, ",\"pending\":[");
  bool program_waits = false;
  for (uint32_t id = 1; id <= record->call_count; id++) {
    const cm_call *call = cm_record_call(record, id);
    if (!cm_record_is_pending(record, call)) continue;
    program_waits |= !cm_call_has_stand_in(call);
    const cm_text shown = cm_owned_text(cm_record_question(record, call)->shown);
    cm_add_separator(out);
    cm_add_call_id(out, "{\"callId\":", call, journal_id);
    if (numbered) cm_add_member(out, ",\"id\":", id);
    cm_buffer_add_string(out, ",\"tool\":");
    cm_buffer_add_quoted(out, call->tool_id);
    cm_buffer_add_string(out, ",\"args\":");
    cm_buffer_add(out, shown.length > 0 ? shown : cm_text_of("null"));
    cm_buffer_add_string(out, "}");
  }
  cm_buffer_add_string(out, "]");
  if (record->shows_plan) add_plan(out, record, program_waits);
}
