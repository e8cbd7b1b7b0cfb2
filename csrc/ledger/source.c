#include "source.h"

#include "base/ascii.h"
#include "base/hash.h"

bool cm_is_noted_name(const cm_noted_names *names, cm_text name) {
  const uint64_t hash = names->count > 0 ? cm_hash_text(name) : 0;
  for (size_t at = 0; at < names->count; at++) {
    if (names->hashes[at] == hash) return true;
  }
  return false;
}

void cm_note_name(cm_noted_names *names, cm_text name) {
  if (names->count < CM_MAX_NOTED_NAMES && !cm_is_noted_name(names, name))
    names->hashes[names->count++] = cm_hash_text(name);
}

bool cm_source_holds_any(cm_text code, const char *const *signs) {
  while (*signs != NULL && !cm_text_contains(code, cm_text_of(*signs))) signs++;
  return *signs != NULL;
}

bool cm_source_is(cm_text code, const char *word) { return cm_text_equal(code, cm_text_of(word)); }

bool cm_source_starts_with(cm_text code, const char *start) {
  return cm_text_starts_with(code, cm_text_of(start));
}

cm_text cm_source_from(cm_text code, size_t at) {
  if (at > code.length) at = code.length;
  return (cm_text){code.data + at, code.length - at};
}

cm_text cm_source_last_bytes(cm_text code, size_t count) {
  return code.length > count ? cm_source_from(code, code.length - count) : code;
}

cm_text cm_source_name_at(cm_text code, size_t at) {
  size_t end = at;
  while (end < code.length && (cm_is_alphanumeric(code.data[end]) || code.data[end] == '_')) end++;
  return (cm_text){code.data + at, end - at};
}

cm_text cm_source_take_name(cm_text *code) {
  for (size_t at = 0;; at++) {
    const cm_text name = cm_source_name_at(*code, at);
    if (name.length == 0 && at < code->length) continue;
    *code = cm_source_from(*code, at + name.length);
    return name;
  }
}

bool cm_source_take_sign(cm_text *code, const char *sign) {
  size_t spaces = 0;
  while (spaces < code->length && cm_is_one_of(code->data[spaces], " \t\r\n")) spaces++;
  const cm_text rest = cm_source_from(*code, spaces);
  if (!cm_source_starts_with(rest, sign)) return false;
  *code = cm_source_from(rest, strlen(sign));
  return true;
}

bool cm_source_take_assignment(cm_text *code) {
  return !cm_source_take_sign(code, "==") && !cm_source_take_sign(code, "=>") &&
         cm_source_take_sign(code, "=");
}

size_t cm_source_skip_text(cm_text code, size_t at, char quote) {
  while (at < code.length && code.data[at] != quote && (quote != '`' || code.data[at] != '$'))
    at += code.data[at] == '\\' ? 2 : 1;
  return at;
}

cm_text cm_source_take_part(cm_text *code, const char *ends) {
  size_t at = 0;
  for (size_t depth = 0; at < code->length; at++) {
    const char byte = code->data[at];
    const bool closes = cm_is_one_of(byte, ")]}");
    if (depth == 0 && (closes || cm_is_one_of(byte, ends))) break;
    depth = depth + cm_is_one_of(byte, "([{") - closes;
  }
  const cm_text part = {code->data, at};
  *code = cm_source_from(*code, at + 1);
  return part;
}
