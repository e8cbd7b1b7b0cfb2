#include "job.h"

#include <algorithm>
#include <chrono>

#include "spin.h"
#include "watchdog.h"

namespace codemode {
namespace {

Job *AsJob(void *context) { return static_cast<Job *>(context); }

}  // namespace

Job::Job(uint32_t id, SharedCatalog catalog, const cm_settings &settings, std::shared_ptr<Outbox> outbox)
    : id_(id),
      catalog_(std::move(catalog)),
      outbox_(std::move(outbox)),
      memory_bytes_(settings.memory_bytes) {
  const cm_carrier carrier{
      .allocator = &cm_system_allocator,
      .now_ns = [](void *) { return system::NowNs(); },
      .emit = [](void *context, const cm_frame *frame) { AsJob(context)->Emit(*frame); },
      .lock = [](void *context) { LockSoon(AsJob(context)->mutex_); },
      .unlock = [](void *context) { AsJob(context)->mutex_.unlock(); },
      .context = this,
  };
  run_ = cm_run_new(&carrier, catalog_.get(), &settings);
  if (run_ == nullptr) throw std::bad_alloc();
}

Job::~Job() { cm_run_free(run_); }

void Job::Emit(const cm_frame &frame) {
  cm_frame addressed = frame;
  addressed.run = id_;
  outbox_->Send(addressed);
  if (frame.type != CM_FRAME_DONE) return;
  stop_ = frame.detail;
  if (frame.detail == CM_STOP_NONE) return;  // The guest has said its last word, and returns by itself.
  if (isolate_ != nullptr) isolate_->TerminateExecution();
  host_frames_++;
  wake_.notify_one();
}

void Job::FeedFromHost(const cm_frame &frame) {
  host_side.IsHere();
  cm_run_feed(run_, &frame, nullptr);
  if (frame.type == CM_FRAME_HOST_RESUME) {
    due_ns_ = 0;
    Watchdog::Get().LookNow();
  }
  host_frames_++;
  if (!sleeping_.exchange(false)) return;
  { const std::lock_guard between_check_and_wait(mutex_); }
  wake_.notify_one();
}

void Job::Stop(cm_stop reason, const char *cause) {
  const cm_frame frame{CM_FRAME_STOP, 0, 0, reason, cm_text_of(cause)};
  cm_run_feed(run_, &frame, nullptr);
}

uint64_t Job::UsedCpuNs() {
  const std::lock_guard lock(mutex_);
  return CpuNs();
}

void Job::Enter() {
  const system::Thread thread = system::Thread::Current();
  const uint64_t cpu_ns = thread.CpuNs();
  {
    const std::lock_guard lock(mutex_);
    thread_ = thread;
    uncounted_cpu_ns_ = cpu_ns;
  }
  awake_ = true;
  Watchdog::Get().KeepAwake();
}

void Job::Leave() {
  if (abandoned_) system::BlockAllSignals();  // A nap must not begin with the lock held.
  {
    const std::lock_guard lock(mutex_);
    thread_.reset();
    abandonment_.reset();
  }
  awake_ = false;
  left_ = true;
  if (stop_ != CM_STOP_NONE) outbox_->GuestGone(id_);
}

bool Job::Attach(v8::Isolate *isolate) {
  const std::lock_guard lock(mutex_);
  if (!ended()) isolate_ = isolate;
  return !ended();
}

void Job::Detach() {
  const std::lock_guard lock(mutex_);
  isolate_ = nullptr;
}

bool Job::SpinForHost(uint32_t seen) {
  const auto heard = [&] { return Heard(seen); };
  guest_side.IsHere();
  if (SpinUntil(host_side, heard)) return true;
  if (!outbox_->attended() || !MaySpin(host_side)) return false;

  // A tool is at work on the host's thread. That time is not the program's.
  const system::Thread thread = system::Thread::Current();
  const uint64_t before_ns = thread.CpuNs();
  const bool arrived = SpinUntil(host_side, heard, [this] { return outbox_->attended(); });
  const uint64_t spun_ns = thread.CpuNs() - before_ns;
  const std::lock_guard lock(mutex_);
  // Overdue counts on from the end, so the count must not go back after that.
  if (!cpu_at_end_ns_) uncounted_cpu_ns_ += spun_ns;
  return arrived;
}

void Job::WaitForHost(uint32_t seen, double timeout_ms) {
  if (SpinForHost(seen)) return;
  constexpr double kLongestWaitMs = 1e9;
  const std::chrono::duration<double, std::milli> timeout(std::min(timeout_ms, kLongestWaitMs));
  awake_ = false;
  {
    const AsleepScope asleep;
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, timeout, [&] {
      sleeping_ = true;
      return Heard(seen);
    });
    sleeping_ = false;
  }
  awake_ = true;
  Watchdog::Get().KeepAwake();
}

bool Job::Overdue() {
  if (!ended()) return false;
  const std::lock_guard lock(mutex_);
  if (isolate_ == nullptr) return false;
  // Again, since a builtin may have swallowed the first request.
  isolate_->TerminateExecution();
  if (!cpu_at_end_ns_) cpu_at_end_ns_ = CpuNs();
  return CpuNs() - *cpu_at_end_ns_ > CM_OVERDUE_CPU_NS;
}

void Job::Abandon() {
  const std::lock_guard lock(mutex_);
  if (thread_ && !abandoned_.exchange(true)) abandonment_.emplace(*thread_, meter_.bytes);
}

uint64_t Job::CheckDeadlines(uint64_t now_ns) {
  uint64_t due_ns = due_ns_;
  if (now_ns < due_ns) return due_ns;
  const uint64_t cpu_ns = UsedCpuNs();
  // Never 0 while we look, so that a resume which comes meanwhile is noticed and not overwritten.
  due_ns_ = due_ns = 1;
  const uint64_t next_ns = cm_run_check(run_, cpu_ns);
  return due_ns_.compare_exchange_strong(due_ns, next_ns) ? next_ns : now_ns;
}

void Job::CheckMemory(uint64_t resident_bytes) {
  {
    const std::lock_guard lock(mutex_);
    if (isolate_ == nullptr || !thread_ || !cm_memory_meter_wants_sample(&meter_, resident_bytes)) return;
    const cm_memory_sample sample{resident_bytes, system::ProcessFaultedBytes(), thread_->FaultedBytes()};
    const cm_memory_verdict verdict = cm_memory_meter_add(&meter_, &sample, memory_bytes_);
    if (verdict == CM_MEMORY_COLLECT) {
      isolate_->RequestInterrupt([](v8::Isolate *isolate, void *) { isolate->LowMemoryNotification(); },
                                 nullptr);
    }
    if (verdict != CM_MEMORY_EXCEEDED) return;
  }
  Stop(CM_STOP_MEMORY);
}

}  // namespace codemode
