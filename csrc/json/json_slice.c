#include "json_slice.h"

#include <string.h>

#include "json.h"
#include "json_text.h"

static const char *skip_space(const char *at, const char *end) {
  while (at < end && (unsigned char)*at <= ' ') at++;
  return at;
}

/* Up to the comma, colon or bracket that follows a key or a value. */
static cm_text take_part(const char **from, const char *end) {
  const char *start = skip_space(*from, end);
  const char *at = start;
  for (size_t depth = 0; at < end; at++) {
    const bool closes = *at == '}' || *at == ']';
    if (depth == 0 && (closes || *at == ',' || *at == ':')) break;
    if (*at == '"' && at + 1 < end) {
      at = cm_json_string_end(at + 1, end);
    } else if (*at == '{' || *at == '[') {
      depth++;
    } else if (closes) {
      depth--;
    }
  }
  *from = at;
  while (at > start && (unsigned char)at[-1] <= ' ') at--;
  return (cm_text){start, (size_t)(at - start)};
}

bool cm_json_take_item(cm_text *rest, cm_text *key, cm_text *value) {
  const char *end = rest->data + rest->length;
  const char *at = skip_space(rest->data, end);
  if (at == end || (*at != '{' && *at != '[' && *at != ',')) return false;
  at++;
  *key = cm_text_of("");
  *value = take_part(&at, end);
  if (at < end && *at == ':') {
    at++;
    *key = *value;
    *value = take_part(&at, end);
  }
  *rest = (cm_text){at, (size_t)(end - at)};
  return value->length > 0;
}

cm_text cm_json_slice(cm_text object, const char *key) {
  const size_t length = strlen(key);
  cm_text name;
  cm_text value;
  while (cm_json_take_item(&object, &name, &value)) {
    if (name.length == length + 2 && memcmp(name.data + 1, key, length) == 0) return value;
  }
  return cm_text_of("");
}

bool cm_json_slice_is(cm_text object, const char *key, const char *spelling) {
  return cm_text_equal(cm_json_slice(object, key), cm_text_of(spelling));
}

void cm_json_add_unquoted(cm_buffer *out, cm_text string) {
  if (string.length == 0 || string.data[0] != '"') return;
  cm_buffer problem = {.allocator = out->allocator};
  cm_arena arena;
  cm_arena_init(&arena, out->allocator, SIZE_MAX, NULL, 0);
  const cm_json *parsed = NULL;
  const cm_status status = cm_json_parse(string, 1, &arena, &parsed, &problem);
  if (status == CM_OK) cm_json_add_text(out, parsed);
  out->failed |= status == CM_NOMEM;
  cm_arena_clear(&arena);
  cm_buffer_clear(&problem);
}
