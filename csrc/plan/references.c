#include "references.h"

#include <string.h>

#include "base/ascii.h"
#include "json/json_slice.h"

/* It survives a change of case, and the escaping of a URL. */
#define MARK "stand_in_"
#define MARK_BYTES (sizeof MARK - 1)
#define MAX_ID_DIGITS 9

static cm_text between(const char *start, const char *end) { return (cm_text){start, (size_t)(end - start)}; }

static bool is_mark(const char *at) {
  for (size_t index = 0; index < MARK_BYTES; index++) {
    if (cm_to_lower(at[index]) != MARK[index]) return false;
  }
  return cm_is_digit(at[MARK_BYTES]);
}

/* NULL when there is none. */
static const char *find_mark(const char *at, const char *end) {
  for (; (size_t)(end - at) > MARK_BYTES; at++) {
    if (is_mark(at)) return at;
  }
  return NULL;
}

static bool is_in_path(char byte) {
  return cm_is_alphanumeric(byte) || byte == '.' || byte == '_' || byte == '$' || byte == '-';
}

/* False unless the mark is in a whole reference. */
static bool read_reference(cm_text text, const char *mark, cm_reference *reference) {
  const char *end = text.data + text.length;
  if (mark - text.data < 2 || memcmp(mark - 2, "{{" MARK, MARK_BYTES + 2) != 0) return false;
  const char *start = mark - 2;
  const char *at = mark + MARK_BYTES;
  uint32_t call = 0;
  for (int digits = 0; at < end && cm_is_digit(*at) && digits < MAX_ID_DIGITS; digits++)
    call = call * 10 + (uint32_t)(*at++ - '0');
  const char *path = at;
  while (at < end && *path == '.' && is_in_path(*at)) at++;
  *reference = (cm_reference){.call = call, .path = between(path, at), .is_value = at < end && *at == '='};
  at += reference->is_value;
  if (end - at < 2 || memcmp(at, "}}", 2) != 0) return false;
  at += 2;
  /* A value in JSON text that the program has made has escaped quotes, and could not be filled in. */
  if (reference->is_value && (start == text.data || *--start != '"' || at == end || *at++ != '"'))
    return false;
  reference->text = between(start, at);
  return true;
}

bool cm_take_reference(const cm_record *record, cm_text *rest, cm_reference *reference) {
  if (rest->length == 0) return false;
  const char *end = rest->data + rest->length;
  for (const char *mark = rest->data; (mark = find_mark(mark, end)) != NULL; mark++) {
    const cm_call *call =
        read_reference(*rest, mark, reference) ? cm_record_find_call(record, reference->call) : NULL;
    if (call == NULL || !cm_call_has_stand_in(call) || call->question == 0) continue;
    *rest = between(reference->text.data + reference->text.length, end);
    return true;
  }
  return false;
}

cm_dependence cm_dependence_of(const cm_record *record, cm_text arguments) {
  if (arguments.length == 0) return CM_DEPENDS_ON_NOTHING;
  size_t marks = 0;
  for (const char *at = arguments.data; (at = find_mark(at, arguments.data + arguments.length)) != NULL; at++)
    marks++;
  if (marks == 0) return CM_DEPENDS_ON_NOTHING;
  for (cm_reference reference; cm_take_reference(record, &arguments, &reference);) marks--;
  return marks == 0 ? CM_DEPENDS_BY_REFERENCE : CM_DEPENDS_OBSCURELY;
}

/* Empty when there is none. */
static cm_text member_of(cm_text json, cm_text name) {
  if (json.length == 0 || (json.data[0] != '{' && json.data[0] != '[')) return cm_text_of("");
  const bool is_array = json.data[0] == '[';
  uint64_t index = 0;
  for (size_t at = 0; is_array && at < name.length; at++) {
    if (!cm_is_digit(name.data[at]) || at == MAX_ID_DIGITS) return cm_text_of("");
    index = index * 10 + (uint64_t)(name.data[at] - '0');
  }
  for (cm_text key, value; cm_json_take_item(&json, &key, &value);) {
    if (is_array ? index-- == 0
                 : key.length >= 2 && cm_text_equal((cm_text){key.data + 1, key.length - 2}, name))
      return value;
  }
  return cm_text_of("");
}

static cm_text value_at(cm_text json, cm_text path) {
  while (path.length > 0) {
    const char *end = path.data + path.length;
    const char *dot = memchr(path.data + 1, '.', path.length - 1);
    json = member_of(json, between(path.data + 1, dot != NULL ? dot : end));
    path = between(dot != NULL ? dot : end, end);
  }
  return json;
}

bool cm_add_referent(cm_buffer *out, const cm_reference *reference, const cm_record *record, uint32_t id) {
  const cm_call *call = cm_record_call(record, id);
  if (cm_call_has_stand_in(call)) {
    cm_buffer_add_string(out, reference->is_value ? "\"{{" MARK : "{{" MARK);
    cm_buffer_add_integer(out, id);
    cm_buffer_add(out, reference->path);
    cm_buffer_add_string(out, reference->is_value ? "=}}\"" : "}}");
    return true;
  }
  cm_text value = value_at(cm_owned_text(call->reply), reference->path);
  if (value.length == 0) return false;
  if (!reference->is_value && (value.data[0] == '{' || value.data[0] == '[')) return false;
  if (!reference->is_value && value.data[0] == '"' && value.length >= 2)
    value = (cm_text){value.data + 1, value.length - 2};
  cm_buffer_add(out, value);
  return true;
}

void cm_add_shown_references(cm_buffer *out, const cm_record *record, cm_text journal_id, cm_text arguments) {
  const char *copied = arguments.data;
  for (cm_reference reference; cm_take_reference(record, &arguments, &reference); copied = arguments.data) {
    cm_buffer_add(out, between(copied, reference.text.data));
    cm_buffer_add_string(out, reference.is_value ? "\"{{" : "{{");
    cm_call_add_id(out, cm_record_call(record, reference.call), journal_id);
    cm_buffer_add(out, reference.path);
    cm_buffer_add_string(out, reference.is_value ? "}}\"" : "}}");
  }
  cm_buffer_add(out, arguments);
}
