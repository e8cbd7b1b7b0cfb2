#include "base.h"

#include <stdlib.h>
#include <string.h>

static void *system_resize(void *context, void *block, size_t size) {
  (void)context;
  if (size > 0) return realloc(block, size);
  free(block);
  return NULL;
}

const cm_allocator cm_system_allocator = {system_resize, NULL};

void *cm_allocate(const cm_allocator *allocator, size_t size) {
  return allocator->resize(allocator->context, NULL, size > 0 ? size : 1);
}

void cm_release(const cm_allocator *allocator, void *block) {
  if (block != NULL) allocator->resize(allocator->context, block, 0);
}

cm_text cm_text_of(const char *terminated) { return (cm_text){terminated, strlen(terminated)}; }

bool cm_text_equal(cm_text a, cm_text b) {
  return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

bool cm_text_is_ascii(cm_text text) {
  uint64_t bits = 0;
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= text.length; at += sizeof word) {
    memcpy(&word, text.data + at, sizeof word);
    bits |= word;
  }
  for (; at < text.length; at++) bits |= (unsigned char)text.data[at];
  return (bits & 0x8080808080808080U) == 0;
}

cm_text cm_text_prefix(cm_text text, size_t limit) {
  if (text.length <= limit) return text;
  while (limit > 0 && ((unsigned char)text.data[limit] & 0xC0) == 0x80) limit--;
  return (cm_text){text.data, limit};
}
