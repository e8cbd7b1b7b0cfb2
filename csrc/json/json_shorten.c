/* Cuts JSON down for a message. What is left is still JSON. */
#include "json.h"
#include "json_text.h"

/* Enough for a UUID. */
#define MIN_STRING_BYTES 40

/* `text` lies between the quotes. No escape or character is split. */
static void add_string(cm_buffer *out, cm_text text, size_t limit) {
  const cm_text start = cm_text_prefix(text, limit);
  size_t kept = 0;
  while (kept < start.length) {
    uint32_t code_point = 0;
    const size_t step = text.data[kept] == '\\'
                            ? cm_json_read_escape(text.data + kept, text.data + text.length, &code_point)
                            : 1;
    if (step == 0 || kept + step > start.length) break;
    kept += step;
  }
  cm_buffer_add_string(out, "\"");
  cm_buffer_add(out, (cm_text){text.data, kept});
  cm_buffer_add_string(out, kept < text.length ? CM_ELLIPSIS "\"" : "\"");
}

void cm_json_add_shortened(cm_buffer *out, cm_text json, size_t limit) {
  if (json.length <= limit) {
    cm_buffer_add(out, json);
    return;
  }
  const size_t full = out->length + limit;
  const char *end = json.data + json.length;
  cm_buffer closers;
  cm_buffer_init(&closers, out->allocator);
  for (const char *at = json.data; at < end && !out->failed && !closers.failed; at++) {
    const bool opens = *at == '[' || *at == '{';
    if (*at == '"') {
      const char *quote = at + 1 < end ? cm_json_string_end(at + 1, end) : at + 1;
      add_string(out, (cm_text){at + 1, (size_t)(quote - at - 1)},
                 limit / 3 > MIN_STRING_BYTES ? limit / 3 : MIN_STRING_BYTES);
      at = quote;
    } else if (out->length >= full && closers.length > 0 && (opens || *at == ',')) {
      const bool needs_key = !opens && closers.data[closers.length - 1] == '}';
      if (!opens) cm_buffer_add_string(out, ",");
      cm_buffer_add_string(out,
                           needs_key ? "\"" CM_ELLIPSIS "\":\"" CM_ELLIPSIS "\"" : "\"" CM_ELLIPSIS "\"");
      break;
    } else {
      if (opens) cm_buffer_add_string(&closers, *at == '[' ? "]" : "}");
      if ((*at == ']' || *at == '}') && closers.length > 0) closers.length--;
      cm_buffer_add(out, (cm_text){at, 1});
    }
  }
  while (closers.length > 0) cm_buffer_add(out, (cm_text){&closers.data[--closers.length], 1});
  out->failed |= closers.failed;
  cm_buffer_clear(&closers);
}

void cm_json_add_call(cm_buffer *out, cm_text name, cm_text arguments, size_t limit) {
  cm_buffer_add(out, name);
  cm_buffer_add_string(out, "(");
  cm_json_add_shortened(out, arguments, limit);
  cm_buffer_add_string(out, ")");
}
