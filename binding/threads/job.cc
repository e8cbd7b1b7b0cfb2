#include "job.h"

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
  gate_ = cm_gate_new(&carrier, catalog_.get(), &settings);
  if (gate_ == nullptr) throw std::bad_alloc();
}

Job::~Job() { cm_gate_free(gate_); }

void Job::Emit(const cm_frame &frame) {
  cm_frame addressed = frame;
  addressed.run = id_;
  outbox_->Send(addressed);
  if (!IsLastOfGate(frame)) return;
  stop_ = frame.detail;
  if (frame.detail == CM_STOP_NONE) return;  // The guest has said its last word, and returns by itself.
  if (isolate_ != nullptr) isolate_->TerminateExecution();
  host_frames_++;
  wake_.notify_one();
}

void Job::FeedFromHost(const cm_frame &frame) {
  host_side.IsHere();
  cm_gate_feed(gate_, &frame, nullptr);
  host_frames_++;
  if (!sleeping_.exchange(false)) return;
  { const std::lock_guard between_check_and_wait(mutex_); }
  wake_.notify_one();
}

void Job::Stop(cm_stop reason, const char *cause) {
  const cm_frame frame{CM_FRAME_STOP, 0, 0, reason, cm_text_of(cause)};
  cm_gate_feed(gate_, &frame, nullptr);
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
    cpu_before_ns_ = cpu_ns;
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

void Job::WaitForHost(uint32_t seen) {
  guest_side.IsHere();
  if (SpinUntil(host_side, [&] { return Heard(seen); })) return;
  awake_ = false;
  {
    const AsleepScope asleep;
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] {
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

uint64_t Job::CheckCpuTime(uint64_t now_ns) {
  if (now_ns >= due_ns_) due_ns_ = cm_gate_check(gate_, UsedCpuNs());
  return due_ns_;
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
