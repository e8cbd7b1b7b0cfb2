// What the core's tests share: an allocator that counts and fails on demand, and owners for C structs.
#ifndef CM_TEST_SUPPORT_H
#define CM_TEST_SUPPORT_H

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/buffer.h"

namespace cm_test {

inline cm_text Text(std::string_view text) { return {text.data(), text.size()}; }
inline std::string String(cm_text text) { return {text.data, text.length}; }

// Refuses the request with the given index, counting from 0, and serves all the others.
class FailingAllocator {
 public:
  explicit FailingAllocator(size_t failing_request = SIZE_MAX) : failing_request_(failing_request) {}
  FailingAllocator(const FailingAllocator &) = delete;
  FailingAllocator &operator=(const FailingAllocator &) = delete;

  const cm_allocator *get() const { return &allocator_; }
  size_t requests() const { return requests_; }
  size_t live_blocks() const { return live_blocks_; }
  bool has_failed() const { return requests_ > failing_request_; }

 private:
  static void *Resize(void *context, void *block, size_t size) {
    auto *self = static_cast<FailingAllocator *>(context);
    if (size == 0) {
      if (block != nullptr) self->live_blocks_--;
      std::free(block);
      return nullptr;
    }
    if (self->requests_++ == self->failing_request_) return nullptr;
    if (block == nullptr) self->live_blocks_++;
    return std::realloc(block, size);
  }

  cm_allocator allocator_{Resize, this};
  size_t failing_request_;
  size_t requests_ = 0;
  size_t live_blocks_ = 0;
};

// Runs `attempt(FailingAllocator &)` once for each allocation that it makes, failing that one, and then once
// with no failure. Expects that nothing leaks. Returns how many allocations were failed.
template <typename Attempt>
size_t FailEachAllocation(Attempt attempt) {
  for (size_t request = 0;; request++) {
    SCOPED_TRACE("failing allocation " + std::to_string(request));
    FailingAllocator allocator(request);
    attempt(allocator);
    EXPECT_EQ(allocator.live_blocks(), 0U);
    if (!allocator.has_failed()) return request;
  }
}

class Arena {
 public:
  explicit Arena(const cm_allocator *allocator = &cm_system_allocator, size_t cap = SIZE_MAX,
                 void *storage = nullptr, size_t size = 0) {
    cm_arena_init(&arena_, allocator, cap, storage, size);
  }
  Arena(const Arena &) = delete;
  Arena &operator=(const Arena &) = delete;
  ~Arena() { cm_arena_clear(&arena_); }

  cm_arena *get() { return &arena_; }

 private:
  cm_arena arena_{};
};

class Buffer {
 public:
  explicit Buffer(const cm_allocator *allocator = &cm_system_allocator) {
    cm_buffer_init(&buffer_, allocator);
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { cm_buffer_clear(&buffer_); }

  cm_buffer *get() { return &buffer_; }
  std::string str() const { return String(cm_buffer_text(&buffer_)); }

 private:
  cm_buffer buffer_{};
};

}  // namespace cm_test

#endif
