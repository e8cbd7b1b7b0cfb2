#include "ring.h"

#include <string.h>

/* In one total order, so that a side which says that it sleeps and then looks here misses nothing. */
static uint32_t load(const uint32_t *count) { return __atomic_load_n(count, __ATOMIC_SEQ_CST); }

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

size_t cm_ring_write(cm_ring *ring, cm_text bytes) {
  const uint32_t written = load(&ring->written);
  const size_t unread = least(written - load(&ring->consumed), CM_RING_BYTES);
  const size_t count = least(bytes.length, CM_RING_BYTES - unread);
  if (count == 0) return 0;
  const size_t at = written % CM_RING_BYTES;
  const size_t before_end = least(count, CM_RING_BYTES - at);
  memcpy(ring->bytes + at, bytes.data, before_end);
  memcpy(ring->bytes, bytes.data + before_end, count - before_end);
  __atomic_store_n(&ring->written, written + (uint32_t)count, __ATOMIC_SEQ_CST);
  return count;
}

cm_text cm_ring_peek(const cm_ring *ring) {
  const uint32_t consumed = load(&ring->consumed);
  const size_t at = consumed % CM_RING_BYTES;
  return (cm_text){ring->bytes + at, least(load(&ring->written) - consumed, CM_RING_BYTES - at)};
}

void cm_ring_consume(cm_ring *ring, size_t count) {
  __atomic_fetch_add(&ring->consumed, (uint32_t)count, __ATOMIC_SEQ_CST);
}
