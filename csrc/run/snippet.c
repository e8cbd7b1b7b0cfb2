#include "snippet.h"

#include "json/json_slice.h"

#define MAX_SNIPPET_CHARACTERS 160

/* A member is always followed by a comma or a brace, which ends its number. */
static uint64_t number_in(cm_text error, const char *key) {
  cm_text digits = cm_json_slice(error, key);
  uint64_t number = 0;
  if (digits.length == 0 || digits.data + digits.length == error.data + error.length) return 0;
  digits.length++;
  return cm_take_number(&digits, &number) ? number : 0;
}

/* Not U+2028 or U+2029: preparation keeps those from counting as lines. */
static cm_text line_of(cm_text program, uint64_t line) {
  size_t start = 0;
  size_t at = 0;
  for (; at < program.length; at++) {
    if (program.data[at] != '\n' && program.data[at] != '\r') continue;
    if (line == 1) break;
    if (program.data[at] == '\r' && at + 1 < program.length && program.data[at + 1] == '\n') at++;
    start = at + 1;
    line--;
  }
  return (cm_text){program.data + start, line == 1 ? at - start : 0};
}

static bool starts_character(char byte) { return ((unsigned char)byte & 0xC0) != 0x80; }

static size_t character_count(cm_text text) {
  size_t count = 0;
  for (size_t at = 0; at < text.length; at++) count += starts_character(text.data[at]);
  return count;
}

static size_t offset_of(cm_text text, size_t character) {
  size_t at = 0;
  while (at < text.length && (!starts_character(text.data[at]) || character-- > 0)) at++;
  return at;
}

/* A long line is cut down around the column. */
static void add_snippet(cm_buffer *out, cm_text line, uint64_t column) {
  if (character_count(cm_text_trim(line)) <= MAX_SNIPPET_CHARACTERS) {
    cm_buffer_add(out, cm_text_trim(line));
    return;
  }
  const uint64_t last_start = character_count(line) - MAX_SNIPPET_CHARACTERS;
  const uint64_t centred = column > MAX_SNIPPET_CHARACTERS / 2 ? column - 1 - MAX_SNIPPET_CHARACTERS / 2 : 0;
  const size_t first = (size_t)(centred < last_start ? centred : last_start);
  const size_t start = offset_of(line, first);
  const size_t end = offset_of(line, first + MAX_SNIPPET_CHARACTERS);
  if (start > 0) cm_buffer_add_string(out, CM_ELLIPSIS);
  cm_buffer_add(out, cm_text_trim((cm_text){line.data + start, end - start}));
  if (end < line.length) cm_buffer_add_string(out, CM_ELLIPSIS);
}

void cm_add_error_with_snippet(cm_buffer *out, cm_text error, cm_text program) {
  const uint64_t line = number_in(error, "line");
  cm_buffer snippet = {.allocator = out->allocator};
  if (line > 0 && error.data[error.length - 1] == '}')
    add_snippet(&snippet, line_of(program, line), number_in(error, "column"));
  cm_buffer_add(out, (cm_text){error.data, error.length - (snippet.length > 0)});
  if (snippet.length > 0) {
    cm_buffer_add_string(out, ",\"snippet\":");
    cm_buffer_add_quoted(out, cm_buffer_text(&snippet));
    cm_buffer_add_string(out, "}");
  }
  out->failed |= snippet.failed;
  cm_buffer_clear(&snippet);
}
