/* Any bytes as a program. What is prepared must keep its lines. */
#include <stdlib.h>

#include "prepare/prepare.h"

static size_t count_lines(const uint16_t *units, size_t length) {
  size_t lines = 1;
  for (size_t at = 0; at < length; at++) lines += units[at] == '\n';
  return lines;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint16_t *units = malloc(size > 0 ? size * sizeof *units : 1);
  if (units == NULL) return 0;
  /* Bytes past ASCII become the block that holds U+2028. */
  for (size_t at = 0; at < size; at++) units[at] = data[at] < 0x80 ? data[at] : 0x1F80 + data[at];
  cm_buffer code;
  cm_buffer facts;
  cm_buffer_init(&code, &cm_system_allocator);
  cm_buffer_init(&facts, &cm_system_allocator);
  if (cm_prepare_plain((cm_source){units, size}, &code, &facts) &&
      count_lines((const uint16_t *)code.data, code.length / sizeof *units) != count_lines(units, size) + 1) {
    abort();
  }
  cm_buffer_clear(&code);
  cm_buffer_clear(&facts);
  free(units);
  return 0;
}
