#include "source.h"

#include "base/ascii.h"
#include "base/hash.h"

uint32_t cm_source_hash(cm_text name) { return (uint32_t)cm_hash_text(name) | 1; }

bool cm_is_noted_name(const cm_noted_names *names, cm_text name) {
  const uint32_t hash = names->count > 0 ? cm_source_hash(name) : 0;
  for (size_t at = 0; at < names->count; at++) {
    if (names->hashes[at] == hash) return true;
  }
  return false;
}

void cm_note_name(cm_noted_names *names, cm_text name) {
  if (names->count < CM_MAX_NOTED_NAMES && !cm_is_noted_name(names, name))
    names->hashes[names->count++] = cm_source_hash(name);
}

bool cm_source_holds_any(cm_text code, const char *const *signs) {
  while (*signs != NULL && !cm_text_contains(code, cm_text_of(*signs))) signs++;
  return *signs != NULL;
}

bool cm_source_is_any(cm_text name, const char *const *words) {
  if (name.length == 0) return false;
  while (*words != NULL && (name.data[0] != **words || !cm_source_is(name, *words))) words++;
  return *words != NULL;
}

bool cm_source_is(cm_text code, const char *word) { return cm_text_equal(code, cm_text_of(word)); }

bool cm_source_starts_with(cm_text code, const char *start) {
  return cm_text_starts_with(code, cm_text_of(start));
}

bool cm_source_ends_with(cm_text code, const char *end) {
  return cm_source_is(cm_source_last_bytes(code, strlen(end)), end);
}

cm_text cm_source_from(cm_text code, size_t at) {
  if (at > code.length) at = code.length;
  return (cm_text){code.data + at, code.length - at};
}

cm_text cm_source_last_bytes(cm_text code, size_t count) {
  return code.length > count ? cm_source_from(code, code.length - count) : code;
}

static bool is_in_name(char byte) { return cm_is_alphanumeric(byte) || byte == '_'; }

cm_text cm_source_name_at(cm_text code, size_t at) {
  size_t end = at;
  while (end < code.length && is_in_name(code.data[end])) end++;
  return (cm_text){code.data + at, end - at};
}

cm_text cm_source_last_name(cm_text code) {
  size_t start = code.length;
  while (start > 0 && is_in_name(code.data[start - 1])) start--;
  return cm_source_from(code, start);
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

bool cm_source_drop_sign(cm_text *code, const char *sign) {
  if (!cm_source_ends_with(*code, sign)) return false;
  *code = cm_text_trim(cm_text_prefix(*code, code->length - strlen(sign)));
  return true;
}

cm_text cm_source_drop_name(cm_text *code) {
  const cm_text name = cm_source_last_name(*code);
  *code = cm_text_trim(cm_text_prefix(*code, code->length - name.length));
  return name;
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

cm_text cm_source_take_body(cm_text *code) {
  *code = cm_text_trim(*code);
  return cm_source_take_part(code, cm_source_take_sign(code, "{") ? "" : ";\n");
}

bool cm_source_leaves(cm_text code) {
  const cm_text first = cm_source_name_at(cm_text_trim(code), 0);
  return cm_source_is(first, "break") || cm_source_is(first, "return");
}

bool cm_source_is_empty_value(cm_text name) {
  static const char *const EMPTY_VALUES[] = {"false", "null", "undefined", NULL};
  return cm_source_is_any(name, EMPTY_VALUES);
}

bool cm_source_awaits_into(cm_text code, cm_text variable) {
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    if (!cm_text_equal(name, variable)) continue;
    if (cm_source_take_sign(&code, ":"))
      (void)cm_source_take_part(&code, "=;\n");
    else if (!cm_source_take_assignment(&code))
      continue;
    if (cm_source_is(cm_source_take_name(&code), "await")) return true;
  }
  return false;
}

cm_text cm_source_last_try(cm_text code) {
  cm_text tried = cm_text_prefix(code, 0);
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    if (cm_source_is(name, "try") && cm_source_take_sign(&code, "{")) tried = cm_source_take_part(&code, "");
  }
  return tried;
}

bool cm_source_repeats_arguments(cm_text second, cm_text first) {
  first = cm_text_trim(first);
  (void)cm_source_drop_sign(&first, "}");
  second = cm_text_trim(second);
  return cm_text_starts_with(second, first) && cm_source_name_at(second, first.length).length == 0;
}
