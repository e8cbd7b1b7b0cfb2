// One run's gate, as the host's thread, the guest's thread and the watchdog share it. It holds no JavaScript
// value.
#pragma once

#include <v8.h>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "abandonment.h"
#include "base/containment.h"
#include "gate/gate.h"
#include "system.h"

namespace codemode {

using SharedCatalog = std::shared_ptr<const cm_catalog>;

inline bool IsLastOfGate(const cm_frame &frame) {
  return frame.type == CM_FRAME_GATE_RESULT || frame.type == CM_FRAME_GATE_FAILURE;
}

// Where frames for the host go. Any thread.
class Outbox {
 public:
  virtual ~Outbox() = default;
  virtual void Send(const cm_frame &frame) = 0;
  // The guest of a run that was stopped from outside no longer runs.
  virtual void GuestGone(uint32_t /*run*/) {}
};

class Job {
 public:
  // Throws std::bad_alloc.
  Job(uint32_t id, SharedCatalog catalog, const cm_settings &settings, std::shared_ptr<Outbox> outbox);
  ~Job();
  Job(const Job &) = delete;
  Job &operator=(const Job &) = delete;

  cm_gate *gate() const { return gate_; }
  const cm_catalog *catalog() const { return catalog_.get(); }
  bool ended() const { return cm_gate_ended(gate_); }
  bool stopped_for_memory() const { return stop_ == CM_STOP_MEMORY; }

  // Any thread.
  void FeedFromHost(const cm_frame &frame);
  void Stop(cm_stop reason, const char *cause = "");
  uint64_t UsedCpuNs();

  // The guest's thread. Between Enter and Leave, the watchdog looks after that thread.
  void Enter();
  void Leave();
  // While an isolate is attached, the end of the run terminates it. False if the run has ended.
  bool Attach(v8::Isolate *isolate);
  void Detach();
  // A value for WaitForHost, to be read before looking for replies.
  uint32_t host_frames() const { return host_frames_; }
  void WaitForHost(uint32_t seen);

  // The guest's thread or the watchdog.
  bool Overdue();
  void Abandon();
  bool abandoned() const { return abandoned_; }

  // The watchdog.
  bool left() const { return left_; }
  bool awake() const { return awake_; }
  // Returns when it next needs a look.
  uint64_t CheckCpuTime(uint64_t now_ns);
  void CheckMemory(uint64_t resident_bytes);

  std::u16string program;

 private:
  void Emit(const cm_frame &frame);
  bool Heard(uint32_t seen) const { return host_frames_ != seen || ended(); }
  uint64_t CpuNs() const { return thread_ ? thread_->CpuNs() - cpu_before_ns_ : 0; }

  const uint32_t id_;
  const SharedCatalog catalog_;
  const std::shared_ptr<Outbox> outbox_;
  const size_t memory_bytes_;
  cm_gate *gate_ = nullptr;

  std::mutex mutex_;  // also the core's lock
  std::condition_variable wake_;
  v8::Isolate *isolate_ = nullptr;
  std::optional<system::Thread> thread_;
  uint64_t cpu_before_ns_ = 0;
  std::optional<uint64_t> cpu_at_end_ns_;
  cm_memory_meter meter_{};
  std::optional<Abandonment> abandonment_;

  std::atomic<uint32_t> host_frames_{0};
  std::atomic<uint32_t> stop_{CM_STOP_NONE};
  uint64_t due_ns_ = 0;  // the watchdog's
  std::atomic<bool> awake_{false};
  std::atomic<bool> sleeping_{false};
  std::atomic<bool> abandoned_{false};
  std::atomic<bool> left_{false};
};

}  // namespace codemode
