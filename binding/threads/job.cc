#include "job.h"

#include <thread>

#include "spin.h"
#include "watchdog.h"

namespace codemode {
namespace {

// A thread touches a few megabytes in this time, so one that has run for less is not worth a signal.
constexpr uint64_t kSampleCpuNs = 2000000;
constexpr std::chrono::milliseconds kHoldPoll(5);
constexpr uint64_t kLargeBytes = uint64_t{32} << 20;

Job *AsJob(void *context) { return static_cast<Job *>(context); }

}  // namespace

Job::Job(uint32_t id, SharedCatalog catalog, const cm_settings &settings, std::shared_ptr<HostLink> host)
    : id_(id),
      catalog_(std::move(catalog)),
      host_(std::move(host)),
      seat_(host_->SeatOf(id) != nullptr ? *host_->SeatOf(id) : own_seat_),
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
  if (IsLastOfGate(frame)) stop_ = frame.detail;
  host_->Send(addressed);
  if (!IsLastOfGate(frame)) return;
  bytes_at_end_ = meter_.at_most;
  if (frame.detail == CM_STOP_NONE) return;  // The guest has said its last word, and returns by itself.
  if (isolate_ != nullptr) isolate_->TerminateExecution();
  seat_.Wake();
}

void Job::FeedFromHost(const cm_frame &frame) {
  cm_gate_feed(gate_, &frame, nullptr);
  host_frames_++;
  seat_.Wake();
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
  thread.TakeSample();  // One that an earlier job asked for.
  {
    const std::lock_guard lock(mutex_);
    thread_ = thread;
    cpu_before_ns_ = cpu_ns;
  }
  Watchdog::Get().KeepAwake();
}

void Job::Leave() {
  if (abandoned_) system::BlockAllSignals();  // A nap must not begin with the lock held.
  {
    const std::lock_guard lock(mutex_);
    thread_.reset();
    abandonment_.reset();
  }
  left_ = true;
  if (stop_ != CM_STOP_NONE) host_->GuestGone(id_);
}

bool Job::Attach(v8::Isolate *isolate) {
  const std::lock_guard lock(mutex_);
  current_ = this;
  if (!ended()) isolate_ = isolate;
  return !ended();
}

void Job::Detach() {
  const std::lock_guard lock(mutex_);
  isolate_ = nullptr;
  current_ = nullptr;
}

void Job::WaitForHost(uint32_t seen) {
  presence->guest.IsHere();
  const auto arrived = [&] {
    if (host_->HasUnread()) host_->Fetch();
    return Heard(seen);
  };
  if (presence->SpinUntil(presence->host, arrived)) return;
  // In this order, so that either this thread sees a frame or its sender sees this thread asleep.
  const auto may_sleep = [&] {
    seat_.state = Seat::kAsleep;
    return !arrived();
  };
  while (may_sleep()) {
    const AsleepScope asleep;
    asleep_ = true;
    system::SleepAt(seat_.state, Seat::kAsleep);
    if (arrived()) break;
  }
  seat_.state = Seat::kAwake;
  asleep_ = false;
  Watchdog::Get().KeepAwake();
}

void Job::WaitForRoom() {
  while (host_->backlogged() && !ended()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

bool Job::Overdue() {
  if (!ended()) return false;
  const std::lock_guard lock(mutex_);
  if (isolate_ == nullptr) return false;
  // Again, since a builtin may have swallowed the first request.
  isolate_->TerminateExecution();
  if (!cpu_at_end_ns_) cpu_at_end_ns_ = CpuNs();
  // Where the host can carry the other runs on, giving up is cheap, and ends the growth.
  return CpuNs() - *cpu_at_end_ns_ > CM_OVERDUE_CPU_NS ||
         (host_->CanMoveRuns() && meter_.at_most > bytes_at_end_ + CM_OVERDUE_BYTES);
}

void Job::Abandon(cm_stop reason, const char *cause) {
  host_->GuestLost(*this, reason, cause);
  {
    const std::lock_guard lock(mutex_);
    if (thread_ && !abandoned_.exchange(true)) abandonment_.emplace(*thread_, meter_.bytes);
  }
  Stop(reason, cause);
}

uint64_t Job::CheckCpuTime(uint64_t now_ns) {
  if (now_ns >= due_ns_) due_ns_ = cm_gate_check(gate_, UsedCpuNs());
  return due_ns_;
}

void Job::CheckHold(uint64_t now_ns) {
  if (now_ns >= seat_.held_until_ns || sits_out_) return;
  const std::lock_guard lock(mutex_);
  if (isolate_ == nullptr) return;
  sits_out_ = true;
  // In an interrupt the guest holds no lock that its neighbours could need.
  isolate_->RequestInterrupt(
      [](v8::Isolate *, void *) {
        if (current_ != nullptr) current_->SitOutHold();
      },
      nullptr);
}

void Job::SitOutHold() {
  const AsleepScope asleep;
  while (system::NowNs() < seat_.held_until_ns && !ended()) std::this_thread::sleep_for(kHoldPoll);
  sits_out_ = false;
}

cm_memory_verdict Job::Weigh(cm_memory_sample sample) {
  sample.released_by_engine = released_bytes_;
  sample.thread_cpu_ns = CpuNs();
  const cm_memory_verdict verdict = cm_memory_meter_add(&meter_, &sample, memory_bytes_);
  if (!ended()) seat_.megabytes = static_cast<uint16_t>(std::min<uint64_t>(meter_.at_most >> 20, UINT16_MAX));
  if (meter_.at_most > kLargeBytes) grew_ = true;
  if (verdict == CM_MEMORY_COLLECT) {
    isolate_->RequestInterrupt([](v8::Isolate *isolate, void *) { isolate->LowMemoryNotification(); },
                               nullptr);
  }
  if (verdict != CM_MEMORY_SUSPECT || !host_->CanMoveRuns() || ended()) return verdict;
  seat_.only_suspected = true;
  return CM_MEMORY_EXCEEDED;
}

bool Job::CheckMemory(uint64_t resident_bytes) {
  std::unique_lock lock(mutex_);
  if (isolate_ == nullptr || !thread_) return false;
  const auto sample = thread_->TakeSample();
  const bool exceeded = sample && Weigh(*sample) == CM_MEMORY_EXCEEDED;
  const bool asks =
      cm_memory_meter_wants_sample(&meter_, resident_bytes) && CpuNs() - cpu_at_sample_ns_ >= kSampleCpuNs;
  if (asks) {
    cpu_at_sample_ns_ = CpuNs();
    thread_->AskForSample();
  }
  lock.unlock();
  if (exceeded) Stop(CM_STOP_MEMORY);
  return asks;
}

}  // namespace codemode
