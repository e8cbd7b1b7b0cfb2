#include "json_text.h"

#include <string.h>

#define UNIT_ESCAPE_BYTES ((size_t)6) /* \uXXXX */

int cm_hex_digit(char byte) {
  if (byte >= '0' && byte <= '9') return byte - '0';
  if (byte >= 'a' && byte <= 'f') return byte - 'a' + 10;
  if (byte >= 'A' && byte <= 'F') return byte - 'A' + 10;
  return -1;
}

static bool read_unit(const char *at, const char *end, uint32_t *unit) {
  if ((size_t)(end - at) < UNIT_ESCAPE_BYTES || at[0] != '\\' || at[1] != 'u') return false;
  *unit = 0;
  for (size_t index = 2; index < UNIT_ESCAPE_BYTES; index++) {
    const int digit = cm_hex_digit(at[index]);
    if (digit < 0) return false;
    *unit = *unit << 4 | (uint32_t)digit;
  }
  return true;
}

size_t cm_json_read_escape(const char *at, const char *end, uint32_t *code_point) {
  static const char meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                     ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
  if (end - at < 2) return 0;
  *code_point = (unsigned char)meanings[(unsigned char)at[1]];
  if (*code_point != 0) return 2;
  if (!read_unit(at, end, code_point)) return 0;
  uint32_t low = 0;
  if ((*code_point & 0xFC00) != 0xD800 || !read_unit(at + UNIT_ESCAPE_BYTES, end, &low) ||
      (low & 0xFC00) != 0xDC00) {
    return UNIT_ESCAPE_BYTES;
  }
  *code_point = 0x10000 + ((*code_point & 0x3FF) << 10 | (low & 0x3FF));
  return 2 * UNIT_ESCAPE_BYTES;
}

bool cm_json_is_misread(uint32_t code_point) {
  return code_point == 0 || (code_point >= 0xD800 && code_point <= 0xDFFF);
}

static size_t write_tree_form(uint32_t code_point, char *out) {
  static const unsigned char leads[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
  size_t length = 1 + (size_t)(code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
  if (code_point == 0) length = 2;
  for (size_t index = length - 1; index > 0; index--) {
    out[index] = (char)(0x80 | (code_point & 0x3F));
    code_point >>= 6;
  }
  out[0] = (char)(leads[length] | code_point);
  return length;
}

cm_text cm_json_unescape(cm_text text, bool only_misread, char *out) {
  const char *end = text.data + text.length;
  size_t written = 0;
  for (const char *at = text.data; at < end;) {
    if (*at != '\\') {
      out[written++] = *at++;
      continue;
    }
    uint32_t code_point = 0;
    const size_t length = cm_json_read_escape(at, end, &code_point);
    if (only_misread && !cm_json_is_misread(code_point)) {
      memcpy(out + written, at, length);
      written += length;
    } else {
      written += write_tree_form(code_point, out + written);
    }
    at += length;
  }
  return (cm_text){out, written};
}

void cm_json_add_tree_text(cm_buffer *buffer, const char *text) {
  for (const char *nul = strchr(text, '\xC0'); nul != NULL; nul = strchr(text, '\xC0')) {
    cm_buffer_add(buffer, (cm_text){text, (size_t)(nul - text)});
    cm_buffer_add(buffer, (cm_text){"", 1});
    text = nul + 2;
  }
  cm_buffer_add_string(buffer, text);
}

cm_text cm_json_plain_text(const char *text, cm_arena *arena) {
  const size_t length = strlen(text);
  if (memchr(text, '\xC0', length) == NULL) return (cm_text){text, length};
  char *copy = cm_arena_take(arena, length);
  size_t written = 0;
  for (size_t at = 0; copy != NULL && at < length; at++) {
    const bool is_nul = text[at] == '\xC0';
    copy[written++] = (char)(is_nul ? 0 : text[at]);
    at += is_nul;
  }
  return (cm_text){copy, written};
}
