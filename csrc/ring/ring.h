/* Bytes on their way from one writer to one reader, in memory that two processes share. Whatever one side
 * writes into it, the other stays within its bounds. Starts zeroed. */
#ifndef CM_RING_H
#define CM_RING_H

#include "base/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A power of two, so that the counts may wrap around. */
#define CM_RING_BYTES ((uint32_t)1 << 20)
#define CM_CACHE_LINE_BYTES 64

typedef struct cm_ring {
  __attribute__((aligned(CM_CACHE_LINE_BYTES))) uint32_t written;
  __attribute__((aligned(CM_CACHE_LINE_BYTES))) uint32_t consumed;
  __attribute__((aligned(CM_CACHE_LINE_BYTES))) char bytes[CM_RING_BYTES];
} cm_ring;

/* The writer. Returns how many of the bytes fitted. */
size_t cm_ring_write(cm_ring *ring, cm_text bytes);

/* The reader. The next unread bytes that lie in one piece. The writer can still change them, so copy them
 * before looking at them. */
cm_text cm_ring_peek(const cm_ring *ring);
void cm_ring_consume(cm_ring *ring, size_t count);

#ifdef __cplusplus
}
#endif

#endif
