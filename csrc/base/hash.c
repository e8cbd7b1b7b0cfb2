#include "hash.h"

#include <string.h>

#include "ascii.h"

uint64_t cm_hash_mix(uint64_t bits) {
  const uint64_t odd = 0x9E3779B97F4A7C15U;
  bits = (bits ^ bits >> 32) * odd;
  bits = (bits ^ bits >> 29) * odd;
  return bits ^ bits >> 32;
}

uint64_t cm_hash_pair(uint64_t first, uint64_t second) {
  return cm_hash_mix(cm_hash_mix(first + 1) ^ second);
}

uint64_t cm_hash_text(cm_text text) {
  uint64_t hash = text.length;
  uint64_t word = 0;
  for (; text.length >= sizeof word; text.data += sizeof word, text.length -= sizeof word) {
    memcpy(&word, text.data, sizeof word);
    hash = cm_hash_mix(hash ^ word);
  }
  word = 1;
  for (size_t at = 0; at < text.length; at++) word = word << 8 | (unsigned char)text.data[at];
  return cm_hash_mix(hash + word);
}

uint64_t cm_hash_folded(cm_text text) {
  uint64_t hash = text.length;
  uint64_t word = 0;
  for (size_t at = 0; at < text.length; at++) {
    word = word << 8 | (unsigned char)cm_to_lower(text.data[at]);
    if (at % sizeof word == sizeof word - 1) hash = cm_hash_mix(hash ^ word);
  }
  return cm_hash_mix(hash + word);
}
