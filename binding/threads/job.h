// One run as the host's thread, the guest's thread and the watchdog share it. It holds no JavaScript value.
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
#include "run/run.h"
#include "system.h"

namespace codemode {

using SharedCatalog = std::shared_ptr<const cm_catalog>;

// Where frames for the host go. Any thread.
class Outbox {
 public:
  virtual ~Outbox() = default;
  virtual void Send(const cm_frame &frame) = 0;
  // Whether the host is dealing with frames just now, so that a reply may be close.
  virtual bool attended() const { return false; }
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

  cm_run *run() const { return run_; }
  const cm_catalog *catalog() const { return catalog_.get(); }
  bool ended() const { return cm_run_ended(run_); }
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
  void WaitForHost(uint32_t seen, double timeout_ms);

  // The guest's thread or the watchdog.
  bool Overdue();
  void Abandon();
  bool abandoned() const { return abandoned_; }

  // The watchdog.
  bool left() const { return left_; }
  bool awake() const { return awake_; }
  // Returns when the deadlines next need a look.
  uint64_t CheckDeadlines(uint64_t now_ns);
  void CheckMemory(uint64_t resident_bytes);

  std::u16string program;

 private:
  void Emit(const cm_frame &frame);
  bool Heard(uint32_t seen) const { return host_frames_ != seen || ended(); }
  bool SpinForHost(uint32_t seen);
  uint64_t CpuNs() const { return thread_ ? thread_->CpuNs() - uncounted_cpu_ns_ : 0; }

  const uint32_t id_;
  const SharedCatalog catalog_;
  const std::shared_ptr<Outbox> outbox_;
  const size_t memory_bytes_;
  cm_run *run_ = nullptr;

  std::mutex mutex_;  // also the core's lock
  std::condition_variable wake_;
  v8::Isolate *isolate_ = nullptr;
  std::optional<system::Thread> thread_;
  uint64_t uncounted_cpu_ns_ = 0;
  std::optional<uint64_t> cpu_at_end_ns_;
  cm_memory_meter meter_{};
  std::optional<Abandonment> abandonment_;

  std::atomic<uint32_t> host_frames_{0};
  std::atomic<uint32_t> stop_{CM_STOP_NONE};
  std::atomic<uint64_t> due_ns_{0};
  std::atomic<bool> awake_{false};
  std::atomic<bool> sleeping_{false};
  std::atomic<bool> abandoned_{false};
  std::atomic<bool> left_{false};
};

}  // namespace codemode
