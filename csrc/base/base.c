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

bool cm_text_starts_with(cm_text text, cm_text start) {
  return text.length >= start.length && cm_text_equal((cm_text){text.data, start.length}, start);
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

bool cm_text_contains(cm_text text, cm_text part) {
  if (part.length == 0) return true;
  for (size_t at = 0; at + part.length <= text.length; at++) {
    if (text.data[at] == part.data[0] && memcmp(text.data + at, part.data, part.length) == 0) return true;
  }
  return false;
}

cm_text cm_text_trim(cm_text text) {
  while (text.length > 0 && (unsigned char)text.data[0] <= ' ')
    text = (cm_text){text.data + 1, text.length - 1};
  while (text.length > 0 && (unsigned char)text.data[text.length - 1] <= ' ') text.length--;
  return text;
}

cm_text cm_text_prefix(cm_text text, size_t limit) {
  if (text.length <= limit) return text;
  while (limit > 0 && ((unsigned char)text.data[limit] & 0xC0) == 0x80) limit--;
  return (cm_text){text.data, limit};
}

#define SMALL_ITEM_BYTES 64

void *cm_grow(const cm_allocator *allocator, void *list, uint32_t count, uint32_t *capacity, size_t size) {
  if (count < *capacity) return list;
  if (*capacity > INT32_MAX / 2 / size) return NULL;
  /* A waiting run holds its lists, most of which have one item. */
  const uint32_t first = size > SMALL_ITEM_BYTES ? 2 : 8;
  const uint32_t larger = *capacity > 0 ? *capacity * 2 : first;
  list = allocator->resize(allocator->context, list, larger * size);
  if (list != NULL) *capacity = larger;
  return list;
}

bool cm_own(const cm_allocator *allocator, cm_text text, cm_owned *owned) {
  char *copy = NULL;
  if (text.length > 0) {
    copy = cm_allocate(allocator, text.length);
    if (copy == NULL) return false;
    memcpy(copy, text.data, text.length);
  }
  cm_release(allocator, owned->data);
  *owned = (cm_owned){copy, text.length};
  return true;
}

void cm_disown(const cm_allocator *allocator, cm_owned *owned) {
  cm_release(allocator, owned->data);
  *owned = (cm_owned){NULL, 0};
}

cm_text cm_owned_text(cm_owned owned) {
  return (cm_text){owned.data != NULL ? owned.data : "", owned.length};
}

bool cm_take_number(cm_text *text, uint64_t *number) {
  size_t digits = 0;
  *number = 0;
  for (; digits < text->length && text->data[digits] >= '0' && text->data[digits] <= '9'; digits++) {
    if (digits == 19) return false;
    *number = *number * 10 + (uint64_t)(text->data[digits] - '0');
  }
  if (digits == 0 || digits == text->length) return false;
  *text = (cm_text){text->data + digits + 1, text->length - digits - 1};
  return true;
}
