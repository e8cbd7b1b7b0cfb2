// One run's gate, as the host's thread, the guest's thread and the watchdog share it. It holds no JavaScript
// value.
#pragma once

#include <v8.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "abandonment.h"
#include "base/containment.h"
#include "gate/gate.h"
#include "host_link.h"
#include "system.h"

namespace codemode {

using SharedCatalog = std::shared_ptr<const cm_catalog>;

inline bool IsLastOfGate(const cm_frame &frame) {
  return frame.type == CM_FRAME_GATE_RESULT || frame.type == CM_FRAME_GATE_FAILURE;
}

class Job {
 public:
  // Throws std::bad_alloc.
  Job(uint32_t id, SharedCatalog catalog, const cm_settings &settings, std::shared_ptr<HostLink> host);
  ~Job();
  Job(const Job &) = delete;
  Job &operator=(const Job &) = delete;

  // The job that this thread is inside V8 for. Fatal handlers are told nothing else.
  static Job *Current() { return current_; }

  uint32_t id() const { return id_; }
  cm_gate *gate() const { return gate_; }
  const cm_catalog *catalog() const { return catalog_.get(); }
  bool ended() const { return cm_gate_ended(gate_); }
  cm_stop stop() const { return static_cast<cm_stop>(stop_.load()); }
  // Whether it leaves so much free memory behind that the system should have it back.
  bool was_large() const { return stop_ == CM_STOP_MEMORY || grew_; }
  // Whether it was stopped for memory that may be its neighbours'. Only until Leave.
  bool suspected() const { return seat_.only_suspected; }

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
  // Its heap has given this much back to the system.
  void NoteReleased(size_t bytes) { released_bytes_ += bytes; }
  // A value for WaitForHost, to be read before looking for replies.
  uint32_t host_frames() const { return host_frames_; }
  void WaitForHost(uint32_t seen);
  // After a call, so that a flood of them stays in the guest.
  void WaitForRoom();

  // The guest's thread or the watchdog.
  bool Overdue();
  // `reason` counts only if the run has not ended yet.
  void Abandon(cm_stop reason, const char *cause = "");
  bool abandoned() const { return abandoned_; }

  // The watchdog.
  bool left() const { return left_; }
  bool asleep() const { return asleep_; }
  // Returns when it next needs a look.
  uint64_t CheckCpuTime(uint64_t now_ns);
  // Returns whether it has asked the guest for a sample, and so wants another look soon.
  bool CheckMemory(uint64_t resident_bytes);
  // Has the guest sit out the host's hold, if there is one.
  void CheckHold(uint64_t now_ns);
  bool sits_out() const { return sits_out_; }

  std::u16string program;

 private:
  void Emit(const cm_frame &frame);
  cm_memory_verdict Weigh(cm_memory_sample sample);
  void SitOutHold();
  bool Heard(uint32_t seen) const { return host_frames_ != seen || ended(); }
  uint64_t CpuNs() const { return thread_ ? thread_->CpuNs() - cpu_before_ns_ : 0; }

  static inline thread_local Job *current_ = nullptr;

  const uint32_t id_;
  const SharedCatalog catalog_;
  const std::shared_ptr<HostLink> host_;
  Seat own_seat_;
  Seat &seat_;
  const size_t memory_bytes_;
  cm_gate *gate_ = nullptr;

  std::mutex mutex_;  // also the core's lock
  v8::Isolate *isolate_ = nullptr;
  std::optional<system::Thread> thread_;
  uint64_t cpu_before_ns_ = 0;
  std::optional<uint64_t> cpu_at_end_ns_;
  cm_memory_meter meter_{};
  uint64_t cpu_at_sample_ns_ = 0;
  uint64_t bytes_at_end_ = 0;
  std::optional<Abandonment> abandonment_;

  std::atomic<uint64_t> released_bytes_{0};
  std::atomic<uint32_t> host_frames_{0};
  std::atomic<uint32_t> stop_{CM_STOP_NONE};
  uint64_t due_ns_ = 0;  // the watchdog's
  std::atomic<bool> asleep_{false};
  std::atomic<bool> sits_out_{false};
  std::atomic<bool> grew_{false};
  std::atomic<bool> abandoned_{false};
  std::atomic<bool> left_{false};
};

}  // namespace codemode
