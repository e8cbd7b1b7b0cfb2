/* Growing text. A failed allocation is sticky, so a writer appends freely and checks `failed` once. */
#ifndef CM_BUFFER_H
#define CM_BUFFER_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_buffer {
  const cm_allocator *allocator;
  char *data;
  size_t length;
  size_t capacity;
  bool failed;
} cm_buffer;

/* Allocates nothing. */
void cm_buffer_init(cm_buffer *buffer, const cm_allocator *allocator);
/* Frees the bytes and leaves an empty, usable buffer. */
void cm_buffer_clear(cm_buffer *buffer);
cm_text cm_buffer_text(const cm_buffer *buffer);

void cm_buffer_add(cm_buffer *buffer, cm_text text);
void cm_buffer_add_string(cm_buffer *buffer, const char *terminated);
void cm_buffer_add_integer(cm_buffer *buffer, uint64_t value);
/* `text` as a JSON string, quotes included. Bytes that are not UTF-8 are copied as they are. */
void cm_buffer_add_quoted(cm_buffer *buffer, cm_text text);

#ifdef __cplusplus
}
#endif

#endif
