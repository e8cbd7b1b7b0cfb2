#include "buffer.h"

#include <string.h>

void cm_buffer_init(cm_buffer *buffer, const cm_allocator *allocator) {
  *buffer = (cm_buffer){.allocator = allocator};
}

void cm_buffer_clear(cm_buffer *buffer) {
  cm_release(buffer->allocator, buffer->data);
  cm_buffer_init(buffer, buffer->allocator);
}

cm_text cm_buffer_text(const cm_buffer *buffer) {
  return (cm_text){buffer->data != NULL ? buffer->data : "", buffer->length};
}

static bool make_room(cm_buffer *buffer, size_t extra) {
  if (extra <= buffer->capacity - buffer->length) return true;
  if (extra > SIZE_MAX / 2 - buffer->length) return false;
  size_t capacity = buffer->capacity > 0 ? buffer->capacity * 2 : 128;
  if (capacity < buffer->length + extra) capacity = buffer->length + extra;
  char *data = buffer->allocator->resize(buffer->allocator->context, buffer->data, capacity);
  if (data == NULL) return false;
  buffer->data = data;
  buffer->capacity = capacity;
  return true;
}

void cm_buffer_add(cm_buffer *buffer, cm_text text) {
  if (buffer->failed || text.length == 0) return;
  if (!make_room(buffer, text.length)) {
    buffer->failed = true;
    return;
  }
  memcpy(buffer->data + buffer->length, text.data, text.length);
  buffer->length += text.length;
}

void cm_buffer_add_string(cm_buffer *buffer, const char *terminated) {
  cm_buffer_add(buffer, cm_text_of(terminated));
}

void cm_buffer_add_integer(cm_buffer *buffer, uint64_t value) {
  char digits[20];
  size_t start = sizeof digits;
  do {
    digits[--start] = (char)('0' + value % 10);
    value /= 10;
  } while (value > 0);
  cm_buffer_add(buffer, (cm_text){digits + start, sizeof digits - start});
}

static void add_escape(cm_buffer *buffer, unsigned char byte) {
  static const char hex[] = "0123456789abcdef";
  if (byte == '"' || byte == '\\' || byte == '\n') {
    const char pair[] = {'\\', (char)(byte == '\n' ? 'n' : byte)};
    cm_buffer_add(buffer, (cm_text){pair, sizeof pair});
  } else {
    const char code[] = {'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]};
    cm_buffer_add(buffer, (cm_text){code, sizeof code});
  }
}

void cm_buffer_add_quoted(cm_buffer *buffer, cm_text text) {
  cm_buffer_add_string(buffer, "\"");
  size_t copied = 0;
  for (size_t at = 0; at < text.length; at++) {
    const unsigned char byte = (unsigned char)text.data[at];
    if (byte >= 0x20 && byte != '"' && byte != '\\') continue;
    cm_buffer_add(buffer, (cm_text){text.data + copied, at - copied});
    add_escape(buffer, byte);
    copied = at + 1;
  }
  if (copied < text.length) cm_buffer_add(buffer, (cm_text){text.data + copied, text.length - copied});
  cm_buffer_add_string(buffer, "\"");
}
