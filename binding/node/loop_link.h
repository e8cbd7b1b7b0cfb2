// Frames on their way to the host's event loop, which takes all that have gathered in one wake-up.
#pragma once

#include <uv.h>

#include <atomic>
#include <mutex>
#include <string>

#include "binding/threads/job.h"
#include "binding/threads/text.h"

namespace codemode {

class LoopLink final : public HostLink {
 public:
  explicit LoopLink(uv_async_t *wake) : wake_(wake) {}

  void Send(const cm_frame &frame) override {
    const std::lock_guard lock(mutex_);
    if (wake_ == nullptr) return;
    AppendFrame(bytes_, frame);
    backlogged_ = bytes_.size() > CM_MAX_BACKLOG_BYTES;
    if (!filled_.exchange(true) && !attended_) uv_async_send(wake_);
  }

  bool backlogged() const override { return backlogged_; }

  // The rest is for the loop's thread. From Take until Release it needs no waking.
  void Take(std::string &bytes) {
    bytes.clear();
    const std::lock_guard lock(mutex_);
    bytes.swap(bytes_);
    filled_ = false;
    backlogged_ = false;
    attended_ = true;
  }

  void Release() {
    const std::lock_guard lock(mutex_);
    attended_ = false;
    if (filled_ && wake_ != nullptr) uv_async_send(wake_);
  }

  bool filled() const { return filled_; }

  void Close() {
    const std::lock_guard lock(mutex_);
    wake_ = nullptr;
    backlogged_ = false;
  }

 private:
  std::mutex mutex_;
  uv_async_t *wake_;
  std::string bytes_;
  std::atomic<bool> filled_{false};
  std::atomic<bool> backlogged_{false};
  bool attended_ = false;
};

}  // namespace codemode
